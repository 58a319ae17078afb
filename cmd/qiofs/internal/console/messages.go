// Package console is what the user sees of a command: notes and errors, a progress bar, tables and JSON.
// It spells out the control codes in all that it prints, since names and texts come from files.
package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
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

// isHeardByProgram reports whether messages are wanted as JSON, as they are by the Python package.
func isHeardByProgram() bool { return os.Getenv("QIOFS_MESSAGES") == "json" }

func (m message) print() {
	m.Text = plain.Line(m.Text)
	ClearProgress()
	if isHeardByProgram() {
		_ = json.NewEncoder(os.Stderr).Encode(m) // there is nowhere else to complain
		return
	}
	fmt.Fprintln(os.Stderr, "qiofs:", m.Text)
}

// Notef writes a line to standard error.
func Notef(format string, args ...any) { message{Text: fmt.Sprintf(format, args...)}.print() }

// Remarkf is Notef for what is no cause for concern. A program is not told, as it makes a warning of each note.
func Remarkf(format string, args ...any) {
	if !isHeardByProgram() {
		Notef(format, args...)
	}
}

// PrintError writes an error to standard error.
func PrintError(err error) {
	class, errno := classify(err)
	message{err.Error(), class, errno}.print()
}

// classify tells another program what kind of failure err is.
func classify(err error) (class string, errno syscall.Errno) {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case exit.Code(err) == exit.Damaged:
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
	case exit.Code(err) == exit.Usage, is(errs.ErrInvalid), is(errs.ErrNotQIO), is(errors.ErrUnsupported):
		return "invalid", 0
	default:
		return "system", 0
	}
}

// Notes writes each to standard error.
func Notes(notes ...string) {
	for _, note := range notes {
		message{Text: note}.print()
	}
}
