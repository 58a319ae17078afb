package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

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

// Contents is the bytes of one lattice file or volume, from any [Source]. Payloads
// are read through a mapping where the source can be mapped, and by ReadAt where it cannot.
type Contents struct {
	// Path is the name that the file was opened by.
	Path string
	// Beside is where that name was looked up. The file's other volumes and companions are there too.
	Beside Namespace

	source  Source
	opened  Version
	size    atomic.Int64
	mapping readMapping
	touched atomic.Bool // read since the Watch last looked
}

// OpenContents opens a regular file of the system's.
func OpenContents(path string) (*Contents, error) {
	source, err := OpenSource(path)
	if err != nil {
		return nil, err
	}
	return ContentsOf(source, path, Files{})
}

// ContentsOf takes over a source that was found by a path. It closes the source if it fails.
func ContentsOf(source Source, path string, beside Namespace) (*Contents, error) {
	opened, err := source.Version()
	if err != nil {
		source.Close()
		return nil, err
	}
	c := &Contents{Path: path, Beside: beside, source: source, opened: opened}
	c.Resize(opened.Size)
	return c, nil
}

// Size returns the length of the file, as of the open or the last Resize.
func (c *Contents) Size() int64 { return c.size.Load() }

// Resize follows a file that was appended to. One goroutine at a time may call it.
func (c *Contents) Resize(size int64) {
	if file, start := c.source.Descriptor(); file != nil {
		c.mapping.cover(file, start, size)
	}
	c.size.Store(size)
}

// Opened returns the version that the file had when it was opened.
func (c *Contents) Opened() Version { return c.opened }

// Version returns the version that the file has now.
func (c *Contents) Version() (Version, error) { return c.source.Version() }

// Displaced reports whether Path now leads to another file, or to none.
func (c *Contents) Displaced() bool { return c.source.Displaced() }

// File returns an open file that has these bytes at the same offsets, or nil if there is none. Do not close it.
func (c *Contents) File() *os.File {
	if file, start := c.source.Descriptor(); start == 0 {
		return file
	}
	return nil
}

func (c *Contents) hasDescriptor() bool {
	file, _ := c.source.Descriptor()
	return file != nil
}

// CloseDescriptor lets a set have more volumes than a process may have descriptors.
// Call it before the Contents is shared.
func (c *Contents) CloseDescriptor() { c.source.Rest() }

// Renamed notes a regular file's new name. Call it before the Contents is shared.
func (c *Contents) Renamed(path string) (err error) {
	c.Path = path
	if file, isRegular := c.source.(*regularFile); isRegular {
		file.path, err = filepath.Abs(path)
	}
	return err
}

// Close gives up the file.
func (c *Contents) Close() {
	c.mapping.close()
	c.source.Close()
}

// ReadAt implements io.ReaderAt. It prefers the descriptor to the mapping, so that
// an index of many small records does not fill the process with mapped pages.
func (c *Contents) ReadAt(p []byte, offset int64) (int, error) {
	defer c.touch()
	data := c.mapping.bytes(offset, int64(len(p)))
	if data == nil || c.hasDescriptor() {
		return c.source.ReadAt(p, offset)
	}
	if err := Guard(func() error { copy(p, data); return nil }); err != nil {
		return 0, err
	}
	return len(p), nil
}

// read fills p from bytes that the index says are there. Like a mapping, it fails by a fault.
func (c *Contents) read(p []byte, offset int64) {
	if n, err := c.ReadAt(p, offset); n < len(p) && errors.Is(err, io.EOF) {
		fault.Raise(errShrank)
	} else if n < len(p) {
		fault.Raise(err)
	}
}

// touch tells the Watch to look at this file. It follows the read, so that the look does too.
func (c *Contents) touch() {
	if !c.touched.Load() {
		c.touched.Store(true)
	}
}
