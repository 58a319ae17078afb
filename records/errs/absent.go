package errs

import (
	"errors"
	"fmt"
)

// ErrAbsent is the class of a record that is asked for by a number that the file does not have.
var ErrAbsent = errors.New("no such record")

// Absentf says that a file has no record of some number.
func Absentf(format string, args ...any) error {
	return classed{ErrAbsent, fmt.Errorf(format, args...)}
}
