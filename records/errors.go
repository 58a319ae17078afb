package records

import (
	"errors"
	"fmt"
)

// Errors to test for with errors.Is. The message of the error at hand has the details.
var (
	// ErrNotQIO means that a file is neither LIME nor DIME.
	ErrNotQIO = errors.New("not a QIO file")
	// ErrDamaged means that stored data is wrong or missing.
	ErrDamaged = errors.New("damaged")
	// ErrChecksum means that data does not match the checksum that came with it.
	ErrChecksum = errors.New("wrong checksum")
	// ErrChanged means that another program altered a file while it was open.
	ErrChanged = errors.New("the file changed while it was open")
	// ErrInvalid means that an argument does not fit the file or the record.
	ErrInvalid = errors.New("invalid")
	// ErrLocked means that another writer has the file.
	ErrLocked = errors.New("another writer holds the lock")
)

// A classedError belongs to a sentinel without repeating its words.
type classedError struct{ class, cause error }

func (e classedError) Error() string   { return e.cause.Error() }
func (e classedError) Unwrap() []error { return []error{e.class, e.cause} }

func invalidf(format string, args ...any) error {
	return classedError{ErrInvalid, fmt.Errorf(format, args...)}
}

func damagedf(format string, args ...any) error {
	return classedError{ErrDamaged, fmt.Errorf(format, args...)}
}
