package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

// A holder is a process that has a file's lock directory, ".NAME.lock".
//
// That directory has one entry, a file that is named after the holder. Both
// are made under a temporary name and then renamed. A rename onto a directory
// succeeds only if that is empty, and every network file system decides it on the
// server. So there is one holder at most, and no lock is ever seen without its holder.
//
// The holder keeps an flock on its entry, which ends when it dies. The entry's
// text says from where that flock can be seen: see [flockReach].
type holder string

func lockDir(path string) string { return Sibling(path, ".lock") }

func (h holder) entry(path string) string { return filepath.Join(lockDir(path), string(h)) }

// take makes h the holder. It clears the lock of a process that is known to be dead.
// The entry must stay open until the release.
func (h holder) take(path, reach string) (entry *os.File, err error) {
	// The holder may leave, or be cleared, between the rename and the look at who it is.
	for range 8 {
		if entry, err = h.install(path, reach); err == nil {
			return entry, nil
		}
		switch other, held := holderOf(path); {
		case held && other != h && !other.isDead(path, reach): // NFS may report a failure for a rename that it made
			return nil, other.refusal(path)
		case held:
			other.release(path)
		}
	}
	if errors.Is(err, fs.ErrExist) || Exists(lockDir(path)) {
		return nil, fmt.Errorf("%s: %w: if none is at work, remove %s", path, errs.ErrLocked, lockDir(path))
	}
	return nil, fmt.Errorf("%s: cannot be locked for writing: %w", path, err)
}

func (h holder) install(path, reach string) (entry *os.File, err error) {
	ready := PartialFor(path)
	if err = os.Mkdir(ready, 0o777); err == nil {
		entry, err = os.Create(filepath.Join(ready, string(h)))
	}
	if err == nil {
		// NFS sends the text when the flock is taken. Without either, a crash only leaves more to the user.
		if _, _ = entry.WriteString(reach); syscall.Flock(int(entry.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			err = entry.Truncate(0)
		}
	}
	if err == nil {
		err = syscall.Rename(ready, lockDir(path)) // os.Rename refuses any directory as the target
	}
	if err != nil {
		entry.Close()
		os.RemoveAll(ready)
		return nil, err
	}
	return entry, nil
}

// isDead reports whether the holder is certainly gone.
func (h holder) isDead(path, reach string) bool {
	p, known := parseProcess(h)
	if !known {
		return h.isRemoved()
	}
	if ended, certain := p.hasEnded(); certain {
		return ended
	}
	entry, err := os.Open(h.entry(path))
	if err != nil {
		return false
	}
	defer entry.Close()
	text, _ := io.ReadAll(entry)
	return reach != "" && string(text) == reach && syscall.Flock(int(entry.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil
}

// release cannot harm a later holder: the entry is h's own, and only an empty directory can be removed.
func (h holder) release(path string) {
	os.Remove(h.entry(path))
	for tries := 0; os.Remove(lockDir(path)) != nil && tries < 200; tries++ {
		if other, held := holderOf(path); held && !other.isRemoved() || !Exists(lockDir(path)) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// isRemoved recognises the hidden name under which NFS and FUSE keep a removed entry until they learn that it is closed.
func (h holder) isRemoved() bool { return strings.HasPrefix(string(h), ".") }

func holderOf(path string) (h holder, held bool) {
	entries, _ := os.ReadDir(lockDir(path))
	if len(entries) == 0 {
		return "", false
	}
	return holder(entries[0].Name()), true
}

// CheckNoOldJob fails if the lock is that of a job of release 2, which held it from its first node to its last.
func CheckNoOldJob(path string) error {
	if h, _ := holderOf(path); strings.HasPrefix(string(h), "job-") {
		return fmt.Errorf("%s: %w: a job that qiofs release 2 began; finish it with that release, or give it up by removing the directory %s", path, errs.ErrLocked, lockDir(path))
	}
	return nil
}

func (h holder) refusal(path string) error {
	who := "an unknown writer"
	if p, known := parseProcess(h); known {
		who = fmt.Sprintf("process %d on the host %q", p.pid, p.host)
	}
	return fmt.Errorf("%s: %w: %s; if that has crashed, remove the directory %s", path, errs.ErrLocked, who, lockDir(path))
}
