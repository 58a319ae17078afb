package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
)

// A Lock keeps other writers from a file. It has two parts.
//
// An flock is held throughout. It goes with its process, so a crash leaves nothing
// to clear. But some file systems have none, and on others it binds one host only.
// So each change also holds the lock directory (see holder.go), which binds every
// host. Where there is no flock, the directory is held throughout instead.
type Lock struct {
	path     string
	file     *os.File // holds the flock; nil where there is none
	entry    *os.File // in the lock directory, while that is ours
	identity holder
	reach    string
}

// LockFile takes the writer's lock on a file, which for a set is the master.
// If another writer has it, the error wraps errs.ErrLocked.
func LockFile(path string) (*Lock, error) {
	file, err := flock(path)
	if err != nil {
		return nil, err
	}
	return lockWith(path, file)
}

// LockName is LockFile for a file that is yet to be made.
func LockName(path string) (*Lock, error) { return lockWith(path, nil) }

func lockWith(path string, flocked *os.File) (*Lock, error) {
	l := &Lock{path: path, file: flocked, identity: thisProcess(), reach: flockReach(filepath.Dir(path))}
	if err := l.Enter(); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// flock returns nil, and no error, on a file system that has no such locks.
func flock(path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
			file.Close()
			return nil, flockError(path, err)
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

// errnoNotSupported is Linux's internal ENOTSUPP, which Cray's DVS lets out.
const errnoNotSupported = syscall.Errno(524)

func flockError(path string, err error) error {
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return fmt.Errorf("%s: %w: unmount that one first or let it finish, or open the file read-only", path, errs.ErrLocked)
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errnoNotSupported):
		return nil
	}
	return &fs.PathError{Op: "lock", Path: path, Err: err}
}

// Enter shuts out the writers on other hosts too, until Leave. A new Lock has entered.
func (l *Lock) Enter() (err error) {
	if l.entry != nil {
		return nil
	}
	l.entry, err = l.identity.take(l.path, l.reach)
	// A file may be writable where its directory is not, or is full. The flock must then do.
	if l.file != nil && !errors.Is(err, errs.ErrLocked) {
		return nil
	}
	return err
}

// Leave ends a change. Where there is no flock it does nothing, as the directory is then the only lock.
func (l *Lock) Leave() {
	if l.file != nil {
		l.leave()
	}
}

func (l *Lock) leave() {
	if l.entry != nil {
		l.entry.Close() // NFS cannot remove an open file
		l.identity.release(l.path)
		l.entry = nil
	}
}

// Extend locks a file that is about to be renamed over the locked one, so that the
// name is never without a lock. Call settle afterwards, to let go of the other file.
func (l *Lock) Extend(replacement string) (settle func(renamed bool), err error) {
	spare, err := flock(replacement)
	if err != nil {
		return nil, err
	}
	return func(renamed bool) {
		if renamed {
			l.file, spare = spare, l.file
		}
		if spare != nil {
			spare.Close()
		}
	}, nil
}

// Close gives up the lock.
func (l *Lock) Close() error {
	l.leave()
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
