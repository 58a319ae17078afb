package sealed

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/records/system/rename"
)

// Create attaches for writing to the array at path, and first makes it, full
// of zeros, if there is no such file. An existing file that is not an array of
// this shape is left unchanged, and gives ErrLayoutMismatch.
func Create(path string, length int64, stride int) (*Array, error) {
	l, err := newLayout(length, stride)
	if err != nil {
		return nil, err
	}
	array, err := attach(path, l, true)
	if !errors.Is(err, fs.ErrNotExist) {
		return array, err
	}
	if err := publish(path, l); err != nil {
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	return attach(path, l, true)
}

// Open maps the array at path without write permission. It may not be sealed yet.
func Open(path string, length int64, stride int) (*Array, error) {
	l, err := newLayout(length, stride)
	if err != nil {
		return nil, err
	}
	return attach(path, l, false)
}

// publish builds an array under another name and moves it to path, so that no
// process sees half a header. The array of a process that got there first stays.
func publish(path string, l layout) error {
	temporary := filepath.Join(filepath.Dir(path), ".sealed-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if err := errors.Join(initialize(file, l), file.Close()); err != nil {
		return err
	}
	if err := rename.NoReplace(temporary, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func initialize(file *os.File, l layout) error {
	if err := reserve(file, l.fileSize); err != nil {
		return err
	}
	_, err := file.WriteAt(l.header(), 0)
	return err
}

// writeZeros reserves blocks where the system has no call to do it.
func writeZeros(file *os.File, size int64) error {
	zeros := make([]byte, min(size, 1<<20))
	for off := int64(0); off < size; off += int64(len(zeros)) {
		if _, err := file.WriteAt(zeros[:min(int64(len(zeros)), size-off)], off); err != nil {
			return err
		}
	}
	return nil
}

func attach(path string, l layout, writable bool) (*Array, error) {
	// Another process may be in the middle of giving its array this name.
	for deadline := time.Now().Add(2 * time.Second); rename.InProgress(path) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	access, protection := os.O_RDONLY, mmap.RDONLY
	if writable {
		access, protection = os.O_RDWR, mmap.RDWR
	}
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	file, err := os.OpenFile(path, access|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := checkFile(file, l); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	mapping, err := mmap.MapRegion(file, int(l.fileSize), protection, 0, 0)
	if err != nil {
		return nil, fmt.Errorf("map %s: %w", path, err)
	}
	return &Array{layout: l, mapping: mapping, writable: writable}, nil
}

func checkFile(file *os.File, l layout) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%w: not a regular file", ErrLayoutMismatch)
	}
	if info.Size() != l.fileSize {
		return fmt.Errorf("%w: expected %d bytes, found %d", ErrLayoutMismatch, l.fileSize, info.Size())
	}
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header, 0); err != nil {
		return err
	}
	return l.checkHeader(header)
}
