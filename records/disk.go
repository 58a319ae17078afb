package records

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// A disk is every call by which a commit changes a file, so that tests can fail each one.
type disk interface {
	open(path string, flag int) (diskFile, error)
	rename(from, to string) error
	syncDir(path string) error
}

type diskFile interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
	Stat() (fs.FileInfo, error)
}

type realDisk struct{}

func (realDisk) open(path string, flag int) (diskFile, error) {
	file, err := os.OpenFile(path, flag|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	return eagerFile{file}, nil
}

func (realDisk) rename(from, to string) error { return os.Rename(from, to) }

func (realDisk) syncDir(path string) error {
	// Some network file systems cannot sync a directory, and need not. Nor can a user who may not list it.
	if err := syncPath(path); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EACCES) {
		return err
	}
	return nil
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// An eagerFile starts large writes on their way to the disk, so that Sync finds little to do.
type eagerFile struct{ *os.File }

func (f eagerFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	if n >= blockSize/4 {
		startWriteback(f.File, offset, int64(n))
	}
	return n, err
}

// A draftDisk syncs nothing. It serves files that have no name yet, and are synced once, whole.
type draftDisk struct{ realDisk }

type draftFile struct{ diskFile }

func (draftFile) Sync() error { return nil }

func (draftDisk) syncDir(string) error { return nil }

func (d draftDisk) open(path string, flag int) (diskFile, error) {
	file, err := d.realDisk.open(path, flag)
	return draftFile{file}, err
}

// lock takes the writer's lock on the file that is at path. Closing the result gives it up.
func lock(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			file.Close()
			if errors.Is(err, syscall.EWOULDBLOCK) {
				return nil, fmt.Errorf("%s: %w: unmount that one first, or open the file read-only", path, ErrLocked)
			}
			return nil, fmt.Errorf("%s: cannot be locked for writing, so write on another file system: %w", path, err)
		}
		// An edit by the last holder may have put another file there meanwhile.
		held, err := file.Stat()
		if now, _ := os.Stat(path); err == nil && os.SameFile(held, now) {
			return file, nil
		}
		if file.Close(); err != nil {
			return nil, err
		}
	}
}

// inheritAccess gives a replacement the mode of the file it replaces, and its owner if that is allowed.
func inheritAccess(path string, old fs.FileInfo) error {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && os.Chown(path, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Chown(path, -1, int(stat.Gid)) // only root can give a file away
	}
	return os.Chmod(path, old.Mode())
}
