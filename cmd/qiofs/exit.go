package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/errs"
)

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
	exitDamaged = 3
)

// An exitError ends the program with a code of its choice.
type exitError struct {
	Code    int
	Message string
}

func (e exitError) Error() string { return e.Message }

func exitCode(err error) int {
	var chosen exitError
	var fromCLI cli.ExitCoder
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, &chosen):
		return chosen.Code
	case errors.Is(err, errs.ErrDamaged):
		return exitDamaged
	case errors.As(err, &fromCLI) && fromCLI.ExitCode() == 3: // its code for an unknown help topic
		return exitUsage
	default:
		return exitFailure
	}
}

func usagef(c *cli.Context, format string, args ...any) error {
	return exitError{exitUsage, fmt.Sprintf("%s; see `%s --help`", fmt.Sprintf(format, args...), c.Command.HelpName)}
}

func onUsageError(c *cli.Context, err error, _ bool) error { return usagef(c, "%v", err) }

// needArgs checks the number of arguments. A negative most means any number.
func needArgs(c *cli.Context, least, most int) error {
	if c.NArg() < least || most >= 0 && c.NArg() > most {
		return usagef(c, "expected the arguments %q, found %q", c.Command.ArgsUsage, c.Args().Slice())
	}
	return nil
}
