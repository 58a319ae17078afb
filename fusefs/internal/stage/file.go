package stage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// Freeing a file of this size takes long enough that a commit should not wait for it.
const largeFile = 64 << 20

// A File is a file's new contents. It has a descriptor only while somebody
// holds it, so that thousands of them need none.
type File struct {
	area *Area

	// names guards the next four, and is held while the disk is asked for a name or a descriptor.
	names   sync.Mutex
	path    string
	removed bool
	handle  *os.File
	holders int

	// mu guards the rest, and is never held during a call to the disk.
	mu        sync.Mutex
	size      int64
	written   ranges
	under     Under
	underSize int64
}

// Under is old contents that show through what is not written yet.
type Under interface {
	io.ReaderAt
	Close()
}

// Create makes an empty File for a path of the tree.
func (a *Area) Create(treePath string) (*File, error) {
	f := &File{area: a}
	return f, a.place(treePath, func(path string) error {
		handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		f.path = path
		return handle.Close()
	})
}

// CreateUnnamed makes a File that has no place in the tree.
func (a *Area) CreateUnnamed() (*File, error) {
	f := &File{area: a}
	return f, a.place("unnamed", func(path string) error {
		handle, err := os.CreateTemp(filepath.Dir(path), "unnamed")
		if err != nil {
			return err
		}
		f.path = handle.Name()
		return handle.Close()
	})
}

// Hold keeps the File's bytes readable and writable, even past Remove, until release is called.
func (f *File) Hold() (release func(), err error) {
	if _, err := f.hold(); err != nil {
		return nil, err
	}
	return sync.OnceFunc(f.release), nil
}

func (f *File) hold() (*os.File, error) {
	f.names.Lock()
	defer f.names.Unlock()
	if f.holders == 0 {
		if f.removed {
			return nil, ErrRemoved
		}
		handle, err := os.OpenFile(f.path, os.O_RDWR, 0)
		if err != nil {
			return nil, err
		}
		f.handle = handle
	}
	f.holders++
	return f.handle, nil
}

// ErrRemoved means that a File was removed while nobody held it.
var ErrRemoved = errors.New("the staged file is gone")

func (f *File) release() {
	f.names.Lock()
	f.holders--
	isLast, handle, removed := f.holders == 0, f.handle, f.removed
	f.names.Unlock()
	switch {
	case isLast && removed:
		f.free(handle)
	case isLast:
		handle.Close() // if NFS lost a write, Sync or the commit's read tells
	}
}

// use runs a function on the File's descriptor.
func (f *File) use(run func(*os.File) error) error {
	handle, err := f.hold()
	if err != nil {
		return err
	}
	defer f.release()
	return run(handle)
}

// Remove takes the File out of its Area. Its space is free once nobody holds it.
func (f *File) Remove() {
	if f.Size() >= largeFile {
		// With a descriptor open, the unlink is quick and the close does the work.
		if _, err := f.hold(); err == nil {
			defer f.release()
		}
	}
	f.names.Lock()
	was, isHeld := f.removed, f.holders > 0
	f.removed = true
	f.names.Unlock()
	if was {
		return
	}
	os.Remove(f.path)
	if isHeld {
		f.area.prune(filepath.Dir(f.path))
	} else {
		f.free(nil)
	}
}

// free gives up what a removed File still has.
func (f *File) free(handle *os.File) {
	finish := func() {
		if handle != nil {
			handle.Close()
		}
		if f.under != nil {
			f.under.Close()
		}
		f.area.tidy(filepath.Dir(f.path))
	}
	if f.Size() >= largeFile {
		f.area.closing.Go(finish)
	} else {
		finish()
	}
}

// Move gives the File the name of another path of the tree. If that fails it still serves from where it was.
func (f *File) Move(treePath string) error {
	f.names.Lock()
	defer f.names.Unlock()
	if f.removed {
		return nil
	}
	defer f.area.prune(filepath.Dir(f.path))
	return f.area.place(treePath, func(path string) error {
		err := os.Rename(f.path, path)
		if err == nil {
			f.path = path
		}
		return err
	})
}

// Overlay makes a new File as long as old contents, which show through until they are overwritten. It closes them in the end.
func (f *File) Overlay(under Under, size int64) error {
	f.mu.Lock()
	f.under, f.underSize = under, size
	f.mu.Unlock()
	return f.Truncate(size)
}

// Size returns the File's length.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// IsOverlay reports whether old contents lie under the File.
func (f *File) IsOverlay() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.underSize > 0
}

// FirstGap returns the first range that nobody wrote. It is empty if there is none.
func (f *File) FirstGap() (from, to int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.written.gap(0, f.size)
}

// Unwrite makes every byte count as not written.
func (f *File) Unwrite() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.written = ranges{}
}

// WriteAt writes all of p, or counts none of it as written.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	err := f.use(func(handle *os.File) error {
		if _, err := handle.WriteAt(p, offset); err != nil {
			return err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.written.add(offset, offset+int64(len(p)))
		f.size = max(f.size, offset+int64(len(p)))
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// Truncate sets the File's length. It must not run beside a write.
func (f *File) Truncate(size int64) error {
	return f.use(func(handle *os.File) error {
		// A write that failed may have left bytes past the end, which must not come back.
		for _, length := range []int64{min(size, f.Size()), size} {
			// ext4 writes out a file at its close if it was ever emptied, even when it was empty already.
			if info, err := handle.Stat(); err == nil && info.Size() == length {
				continue
			}
			if err := handle.Truncate(length); err != nil {
				return err
			}
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.size, f.written, f.underSize = size, f.written.below(size), min(f.underSize, size)
		return nil
	})
}

// ReadAt reads what was written, and in the gaps what lies under it, or zeros.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	want := p[:max(0, min(int64(len(p)), f.Size()-offset))]
	err = f.use(func(handle *os.File) error {
		if _, err := handle.ReadAt(want, offset); errors.Is(err, io.EOF) {
			return changed(handle)
		} else if err != nil {
			return err
		}
		return f.showUnder(want, offset)
	})
	switch {
	case err != nil:
		return 0, err
	case len(want) < len(p):
		return len(want), io.EOF
	}
	return len(p), nil
}

func (f *File) showUnder(p []byte, offset int64) error {
	for at := offset; ; {
		f.mu.Lock()
		from, to := f.written.gap(at, min(offset+int64(len(p)), f.underSize))
		f.mu.Unlock()
		if from == to {
			return nil
		}
		if n, err := f.under.ReadAt(p[from-offset:to-offset], from); int64(n) < to-from {
			return err
		}
		at = to
	}
}

func changed(handle *os.File) error {
	return fmt.Errorf("%s: another program changed the staged file", handle.Name())
}

// Sync makes the File durable.
func (f *File) Sync() error { return f.use((*os.File).Sync) }

// ErrUnmappable means that a File can be read only with ReadAt.
var ErrUnmappable = errors.New("the staged file cannot be mapped")

// Map returns the bytes on disk, until unmap is called, even past Remove. Read them under a fault.Guard.
func (f *File) Map() (data []byte, unmap func(), err error) {
	var mapping mmap.MMap
	err = f.use(func(handle *os.File) error {
		info, err := handle.Stat()
		if err != nil {
			return err
		}
		if info.Size() < f.Size() {
			return changed(handle)
		}
		if mapping, err = mmap.MapRegion(handle, int(f.Size()), mmap.RDONLY, 0, 0); err != nil {
			return fmt.Errorf("%w: %w", ErrUnmappable, err)
		}
		return nil
	})
	return mapping, func() { _ = mapping.Unmap() }, err
}
