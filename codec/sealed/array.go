// Package sealed is a table of fixed-size elements that is written once and
// mapped by many processes. Its files are those of SubEtha's SharedArray.
//
// A writer calls Create, fills the table and calls Seal. From then on every
// write fails, through every handle in every process. Readers call Open, and
// may trust the contents once Sealed reports true.
//
// Caveats:
//   - Nothing orders the writers. A write that has begun when another handle
//     seals the array still completes.
//   - Close must not run at the same time as another method of the same Array.
//   - As with any mapping, reading a file that was since truncated is fatal.
package sealed

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// The errors that callers can tell apart with errors.Is.
var (
	ErrLayoutMismatch = errors.New("file is not an array of the expected layout")
	ErrOutOfBounds    = errors.New("out of the array's bounds")
	ErrWrongSize      = errors.New("element has the wrong size")
	ErrSealed         = errors.New("array is sealed")
	ErrReadOnly       = errors.New("array is attached read-only")
	ErrEmptyShape     = errors.New("array length and stride must be positive")
)

// Array is one attachment to a table. It holds a mapping but no file descriptor.
type Array struct {
	layout   layout
	mapping  mmap.MMap // nil once closed
	writable bool
}

// Len returns the number of elements.
func (a *Array) Len() int64 { return a.layout.length }

// Stride returns the bytes in one element.
func (a *Array) Stride() int { return a.layout.stride }

// Sealed reports whether any process has sealed the array. It is false after Close.
func (a *Array) Sealed() bool {
	return a.mapping != nil && a.sealedFlag().Load() != 0
}

// sealedFlag is aligned, because a mapping starts on a page boundary.
func (a *Array) sealedFlag() *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer(&a.mapping[sealedOffset]))
}

// Bytes returns all the elements as one slice of the mapping. Nothing checks
// writes to it, so only the array's maker may write, and only before Seal. It
// must not be used after Close.
func (a *Array) Bytes() []byte {
	if a.mapping == nil {
		return nil
	}
	return a.mapping[headerSize:]
}

// Get returns a copy of element i.
func (a *Array) Get(i int64) ([]byte, error) {
	element, err := a.element(i)
	return bytes.Clone(element), err
}

func (a *Array) element(i int64) ([]byte, error) {
	if a.mapping == nil {
		return nil, fs.ErrClosed
	}
	if i < 0 || i >= a.Len() {
		return nil, fmt.Errorf("%w: element %d of %d", ErrOutOfBounds, i, a.Len())
	}
	return a.Bytes()[i*int64(a.Stride()):][:a.Stride()], nil
}

// Close removes the mapping, without flushing or sealing. Closing twice is harmless.
func (a *Array) Close() error {
	if a.mapping == nil {
		return nil
	}
	mapping := a.mapping
	a.mapping = nil
	return mapping.Unmap()
}
