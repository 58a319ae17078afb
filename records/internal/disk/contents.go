package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/system/fault"
)

// Guard runs access, which reads a mapping or a [Span], and returns the error that stops it.
func Guard(access func() error) error {
	err := fault.Guard(access)
	if errors.Is(err, fault.ErrMapping) {
		return errShrank
	}
	return err
}

var errShrank = fmt.Errorf("%w: it shrank, or its disk failed", errs.ErrChanged)

// Contents is the bytes of one regular file, open for reading. Payloads are read
// through a mapping where the file can be mapped, and by pread where it cannot.
type Contents struct {
	// Path is the name that the file was opened by.
	Path     string
	absolute string   // a server changes its directory
	file     *os.File // nil after CloseDescriptor
	opened   Version
	size     atomic.Int64
	mapping  readMapping
	touched  atomic.Bool // read since the Watch last looked
}

// OpenContents opens a file. It does not block on a FIFO.
func OpenContents(path string) (*Contents, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	c := &Contents{Path: path, absolute: absolute, file: file}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s: %w: expected a regular file, found a directory, pipe or device", path, errs.ErrNotQIO)
	}
	if err == nil {
		c.opened, err = VersionOf(file)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	c.Resize(c.opened.Size)
	return c, nil
}

// Size returns the length of the file, as of the open or the last Resize.
func (c *Contents) Size() int64 { return c.size.Load() }

// Resize follows a file that was appended to. One goroutine at a time may call it.
func (c *Contents) Resize(size int64) {
	if c.file != nil {
		c.mapping.cover(c.file, size)
	}
	c.size.Store(size)
}

// Opened returns the version that the file had when it was opened.
func (c *Contents) Opened() Version { return c.opened }

// File returns the descriptor, or nil after CloseDescriptor. Do not close it.
func (c *Contents) File() *os.File { return c.file }

// CloseDescriptor lets a set have more volumes than a process may have descriptors.
// Call it before the Contents is shared.
func (c *Contents) CloseDescriptor() {
	c.file.Close()
	c.file = nil
}

// Renamed notes the file's new name. Call it before the Contents is shared.
func (c *Contents) Renamed(path string) (err error) {
	c.Path = path
	c.absolute, err = filepath.Abs(path)
	return err
}

// Close gives up the file.
func (c *Contents) Close() {
	c.mapping.close()
	if c.file != nil {
		c.file.Close()
	}
}

// Version returns the version that the file has now. Without a descriptor, that
// fails once the file has lost its name.
func (c *Contents) Version() (Version, error) {
	if c.file != nil {
		return VersionOf(c.file)
	}
	now, err := VersionAt(c.absolute)
	if err == nil && !now.SameFile(c.opened) {
		err = c.replaced()
	}
	return now, err
}

func (c *Contents) replaced() error {
	return fmt.Errorf("%s: %w: another program replaced it", c.Path, errs.ErrChanged)
}

// ReadAt implements io.ReaderAt. It prefers pread, so that an index of many
// small records does not fill the process with mapped pages.
func (c *Contents) ReadAt(p []byte, offset int64) (int, error) {
	defer c.touch()
	if c.file != nil {
		return c.file.ReadAt(p, offset)
	}
	if data := c.mapping.bytes(offset, int64(len(p))); data != nil {
		if err := Guard(func() error { copy(p, data); return nil }); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	file, err := os.OpenFile(c.absolute, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if now, err := VersionOf(file); err != nil || !now.SameFile(c.opened) {
		return 0, c.replaced()
	}
	return file.ReadAt(p, offset)
}

// read fills p from bytes that the index says are there. It needs a guard.
func (c *Contents) read(p []byte, offset int64) {
	if n, err := c.ReadAt(p, offset); n < len(p) && errors.Is(err, io.EOF) {
		fault.Raise(errShrank)
	} else if n < len(p) {
		fault.Raise(err)
	}
}

// touch comes after a read, so that whoever clears the mark looks at the file after that read too.
func (c *Contents) touch() {
	if !c.touched.Load() {
		c.touched.Store(true)
	}
}
