package errs

import (
	"errors"
	"fmt"
)

// ErrUnsupported is the class of lattice files that are known, and may be sound, but cannot be read.
var ErrUnsupported error = classed{errors.ErrUnsupported, errors.New("not supported")}

// Unsupportedf says that a file is of a kind that cannot be read.
func Unsupportedf(format string, args ...any) error {
	return classed{ErrUnsupported, fmt.Errorf(format, args...)}
}
