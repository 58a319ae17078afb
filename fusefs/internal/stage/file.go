package stage

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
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

	// behind is held for all of an AppendBehind, and shared by reads and other writes. It comes before the others.
	behind sync.RWMutex

	// mu guards the rest, and is never held during a call to the disk.
	mu      sync.Mutex
	size    int64
	written coverage
	recent  *coverage // what was written since Resume, or nil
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
