package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/records/system/rename"
)

// A System is every call by which a [Transaction] changes the disk. Tests put
// their own in its place, to fail each call and to simulate a loss of power.
type System interface {
	// Open opens a file to read and write. With os.O_CREATE in flag, a new one gets the mode perm.
	Open(path string, flag int, perm fs.FileMode) (File, error)
	// Rename replaces a file that has the new name. RenameNew fails with fs.ErrExist instead.
	Rename(from, to string) error
	RenameNew(from, to string) error
	Remove(path string) error
	// SyncDir waits until the directory's names would survive a loss of power.
	SyncDir(path string) error
}

// A File is open for writing by ranges. Goroutines may share one.
type File interface {
	io.WriterAt
	io.ReaderAt
	io.Closer
	// CopyAt writes length bytes at offset, which it takes from source at from.
	CopyAt(source *os.File, from, length, offset int64) error
	Truncate(size int64) error
	Sync() error
	Stat() (fs.FileInfo, error)
}

// diverted has the System of each directory that a test has taken over.
var diverted sync.Map

// Divert sends all changes to the files in dir through system, until undo is called.
// It is for tests, which thereby see what every caller does, however deep it lies.
func Divert(dir string, system System) (undo func()) {
	dir = filepath.Clean(dir)
	diverted.Store(dir, system)
	return func() { diverted.Delete(dir) }
}

func systemOf(path string) System {
	if system, found := diverted.Load(filepath.Dir(path)); found {
		return system.(System)
	}
	return Real{}
}

// Real is the operating system.
type Real struct{}

// Open implements System.
func (Real) Open(path string, flag int, perm fs.FileMode) (File, error) {
	// Without O_NONBLOCK, opening a named pipe could wait for ever.
	file, err := os.OpenFile(path, flag|os.O_RDWR|syscall.O_NONBLOCK, perm)
	if err != nil {
		return nil, err
	}
	return realFile{file}, nil
}

// Rename implements System.
func (Real) Rename(from, to string) error { return os.Rename(from, to) }

// RenameNew implements System.
func (Real) RenameNew(from, to string) error { return rename.NoReplace(from, to) }

// Remove implements System.
func (Real) Remove(path string) error { return os.Remove(path) }

// SyncDir implements System.
func (Real) SyncDir(path string) error {
	dir, err := os.Open(path)
	if err == nil {
		err = errors.Join(dir.Sync(), dir.Close())
	}
	// Some network file systems cannot sync a directory, and need not. Nor can a user who may not list it.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EACCES) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

type realFile struct{ *os.File }

// Stat gives the size that the file has now, even if another host has just changed it.
func (f realFile) Stat() (fs.FileInfo, error) {
	refreshOpen(f.File)
	return f.File.Stat()
}

// largeWrite is the least that is worth sending to the disk before a sync asks for it.
const largeWrite = 256 << 10

// WriteAt starts large writes on their way to the disk, so that Sync finds little to do.
func (f realFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	if n >= largeWrite {
		streamOut(f.File, offset, int64(n))
	}
	return n, err
}

// CopyAt leaves the copy to the kernel, which may share blocks or have a file server do it.
// What the kernel declines, as between two file systems, goes through memory.
func (f realFile) CopyAt(source *os.File, from, length, offset int64) error {
	done := copyInKernel(f.File, source, from, length, offset)
	if done == length {
		return nil
	}
	rest := io.NewSectionReader(source, from+done, length-done)
	n, err := io.CopyBuffer(io.NewOffsetWriter(f, offset+done), rest, make([]byte, min(rest.Size(), 1<<20)))
	if err == nil && n < rest.Size() {
		return &fs.PathError{Op: "copy", Path: source.Name(), Err: io.ErrUnexpectedEOF}
	}
	return err
}

// Reveal makes this host forget that a name was absent, or led to another file.
func Reveal(path string) {
	dir := filepath.Dir(path)
	// NFS believes what it knows of a directory's names until it sees that directory change.
	Refresh(dir)
	// FUSE asks again before it makes a name. This makes none, as a directory cannot be linked.
	_ = os.Link(dir, path)
}
