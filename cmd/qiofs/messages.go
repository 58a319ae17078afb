package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/plain"
)

// A message is one line of standard error: a note, or the error that ends the program.
type message struct {
	Text string `json:"text"`
	// Class is empty for a note.
	Class string        `json:"class,omitempty"`
	Errno syscall.Errno `json:"errno,omitempty"`
}

// print writes JSON if QIOFS_MESSAGES asks for it, as the Python package does.
func (m message) print() {
	m.Text = plain.Line(m.Text)
	clearProgress()
	if os.Getenv("QIOFS_MESSAGES") == "json" {
		_ = json.NewEncoder(os.Stderr).Encode(m) // there is nowhere else to complain
		return
	}
	fmt.Fprintln(os.Stderr, "qiofs:", m.Text)
}

// notef writes a line to standard error.
func notef(format string, args ...any) { message{Text: fmt.Sprintf(format, args...)}.print() }

func printError(err error) {
	class, errno := classify(err)
	message{err.Error(), class, errno}.print()
}

// classify tells another program what kind of failure err is.
func classify(err error) (class string, errno syscall.Errno) {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case exitCode(err) == exitDamaged:
		return "damaged", 0
	case is(errs.ErrAbsent):
		return "absent", 0
	case is(errs.ErrLocked):
		return "system", syscall.EWOULDBLOCK
	case is(fs.ErrExist):
		return "system", syscall.EEXIST
	case is(fs.ErrNotExist):
		return "system", syscall.ENOENT
	case errors.As(err, &errno):
		return "system", errno
	case exitCode(err) == exitUsage, is(errs.ErrInvalid), is(errs.ErrNotQIO), is(errors.ErrUnsupported):
		return "invalid", 0
	default:
		return "system", 0
	}
}
