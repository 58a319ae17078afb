package sealed

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/qiofs/qiofs/records/system/fault"
)

var _ io.WriterAt = (*Array)(nil)

// Set replaces element i.
func (a *Array) Set(i int64, element []byte) error {
	if err := a.checkElementWrite(element); err != nil {
		return err
	}
	target, err := a.element(i)
	if err != nil {
		return err
	}
	return catchFault(func() { copy(target, element) })
}

// Fill replaces every element.
func (a *Array) Fill(element []byte) error {
	if err := a.checkElementWrite(element); err != nil {
		return err
	}
	return catchFault(func() {
		span := a.Bytes()
		for filled := copy(span, element); filled < len(span); {
			filled += copy(span[filled:], span[:filled])
		}
	})
}

// WriteAt copies p to byte offset off of the span that Bytes returns.
// It writes nothing unless all of p fits.
func (a *Array) WriteAt(p []byte, off int64) (int, error) {
	if err := a.checkWritable(); err != nil {
		return 0, err
	}
	span := a.Bytes()
	if off < 0 || off > int64(len(span)-len(p)) {
		return 0, fmt.Errorf("%w: %d bytes at offset %d of %d", ErrOutOfBounds, len(p), off, len(span))
	}
	if err := catchFault(func() { copy(span[off:], p) }); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Flush waits until the writes so far are in the file.
func (a *Array) Flush() error {
	if a.mapping == nil {
		return fs.ErrClosed
	}
	if !a.writable {
		return nil
	}
	return a.mapping.Flush()
}

// Seal ends all writing, in every process. Sealing twice is harmless.
func (a *Array) Seal() error {
	if err := a.checkWritable(); err != nil && !errors.Is(err, ErrSealed) {
		return err
	}
	// The elements must reach the disk before the flag that vouches for them.
	if err := a.Flush(); err != nil {
		return err
	}
	if err := catchFault(func() { a.sealedFlag().Store(1) }); err != nil {
		return err
	}
	return a.Flush()
}

func (a *Array) checkWritable() error {
	switch {
	case a.mapping == nil:
		return fs.ErrClosed
	case !a.writable:
		return ErrReadOnly
	case a.Sealed():
		return ErrSealed
	default:
		return nil
	}
}

func (a *Array) checkElementWrite(element []byte) error {
	if err := a.checkWritable(); err != nil {
		return err
	}
	if len(element) != a.Stride() {
		return fmt.Errorf("%w: expected %d bytes, found %d", ErrWrongSize, a.Stride(), len(element))
	}
	return nil
}

// catchFault turns a SIGBUS in write into an error. Reserving the blocks does
// not rule one out: a copy-on-write file system needs new blocks for each
// write, and another program may have made the file sparse.
func catchFault(write func()) error {
	if fault.Guard(func() error { write(); return nil }) != nil {
		return fmt.Errorf("cannot write the array (is the disk full?): %w", syscall.EIO)
	}
	return nil
}
