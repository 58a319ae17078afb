package errs

import "fmt"

// NotLatticef says, in its own words, that something is no lattice file. Its class is ErrNotQIO.
func NotLatticef(format string, args ...any) error {
	return classed{ErrNotQIO, fmt.Errorf(format, args...)}
}
