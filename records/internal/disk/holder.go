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

// A holder is a process that has a file's lock directory, ".NAME.lock".
//
// That directory has one entry, a directory that is named after the holder. Both
// are made under a temporary name and then renamed. A rename onto a directory
// succeeds only if that is empty, and every network file system decides it on the
// server. So there is one holder at most, and no lock is ever seen without its holder.
type holder string

func lockDir(path string) string { return Sibling(path, ".lock") }

func (h holder) dir(path string) string { return filepath.Join(lockDir(path), string(h)) }

// take makes h the holder. It clears the lock of a process that is known to be dead.
func (h holder) take(path string) (err error) {
	// The holder may leave, or be cleared, between the rename and the look at who it is.
	for range 8 {
		err = h.install(path)
		if err == nil {
			return nil
		}
		other, held := holderOf(path)
		switch {
		case other == h:
			return nil
		case held && !other.isDead():
			return other.refusal(path)
		case held:
			other.release(path)
		}
	}
	if errors.Is(err, fs.ErrExist) || Exists(lockDir(path)) {
		return fmt.Errorf("%s: %w: if none is at work, remove %s", path, errs.ErrLocked, lockDir(path))
	}
	return fmt.Errorf("%s: cannot be locked for writing: %w", path, err)
}

func (h holder) install(path string) error {
	ready := temporaryNames([]string{path})[0]
	err := os.Mkdir(ready, 0o777)
	if err == nil {
		err = os.Mkdir(filepath.Join(ready, string(h)), 0o777)
	}
	if err == nil {
		err = syscall.Rename(ready, lockDir(path)) // os.Rename refuses any directory as the target
	}
	if err != nil {
		os.RemoveAll(ready)
	}
	return err
}

// release cannot harm a later holder: the entry is h's own, and only an empty directory can be removed.
func (h holder) release(path string) {
	os.Remove(h.dir(path))
	os.Remove(lockDir(path))
}

func holderOf(path string) (h holder, held bool) {
	entries, _ := os.ReadDir(lockDir(path))
	if len(entries) == 0 {
		return "", false
	}
	return holder(entries[0].Name()), true
}

func (h holder) refusal(path string) error {
	who := "an unknown writer"
	if p, known := parseProcess(h); known {
		who = fmt.Sprintf("process %d on the host %q", p.pid, p.host)
	}
	return fmt.Errorf("%s: %w: %s; if that has crashed, remove the directory %s", path, errs.ErrLocked, who, lockDir(path))
}
