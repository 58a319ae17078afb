// Package fault turns a failed access to a mapped file into an error.
//
// Touching a mapping of a file that shrank, or whose disk failed, raises SIGBUS,
// which would end the process. Code that reads a mapping therefore runs under
// [Guard], in each goroutine.
package fault

import (
	"errors"
	"runtime"
	"runtime/debug"
)

// ErrMapping means that mapped memory could not be touched.
var ErrMapping = errors.New("the file shrank, or its disk failed")

type raised struct{ err error }

// Guard runs access. It returns ErrMapping if access faults, and the error given to [Raise] if that is called.
func Guard(access func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case raised:
			err = cause.err
		case interface {
			runtime.Error
			Addr() uintptr
		}:
			err = ErrMapping
		default:
			panic(cause)
		}
	}()
	return access()
}

// Raise fails the guarded access. It is for code that stands in for a mapping,
// and so has no way to return an error either.
func Raise(err error) { panic(raised{err}) }
