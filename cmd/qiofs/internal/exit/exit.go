// Package exit says with which code an error ends the program.
package exit

import (
	"errors"
	"fmt"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/urfave/cli/v2"
)

// The exit codes.
const (
	OK      = 0
	Failure = 1
	Usage   = 2
	Damaged = 3
)

// An Error ends the program with a code of its choice. With no Message, nothing is printed.
type Error struct {
	Code    int
	Message string
}

func (e Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(code int, format string, args ...any) error {
	return Error{code, fmt.Sprintf(format, args...)}
}

// Code returns the exit code for the outcome of a command.
func Code(err error) int {
	var chosen Error
	var fromCLI cli.ExitCoder
	switch {
	case err == nil:
		return OK
	case errors.As(err, &chosen):
		return chosen.Code
	case errors.Is(err, errs.ErrDamaged):
		return Damaged
	case errors.As(err, &fromCLI) && fromCLI.ExitCode() == 3: // its code for an unknown help topic
		return Usage
	default:
		return Failure
	}
}
