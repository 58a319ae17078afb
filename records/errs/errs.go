// Package errs holds the classes of error that all parts of records share.
// Package records exports and documents them.
package errs

import (
	"errors"
	"fmt"
)

// The classes.
var (
	ErrNotQIO   = errors.New("not a QIO file")
	ErrDamaged  = errors.New("damaged")
	ErrChecksum = errors.New("wrong checksum")
	ErrChanged  = errors.New("the file changed while it was open")
	ErrInvalid  = errors.New("invalid")
	ErrLocked   = errors.New("another writer holds the lock")
)

// A classed error belongs to a class without repeating its words.
type classed struct{ class, cause error }

func (e classed) Error() string   { return e.cause.Error() }
func (e classed) Unwrap() []error { return []error{e.class, e.cause} }

// Invalidf says that an argument does not fit the file or the record.
func Invalidf(format string, args ...any) error {
	return classed{ErrInvalid, fmt.Errorf(format, args...)}
}

// Damagedf says that stored data is wrong or missing.
func Damagedf(format string, args ...any) error {
	return classed{ErrDamaged, fmt.Errorf(format, args...)}
}
