package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

// A holder is a process or a job that has a file's lock directory, ".NAME.lock".
//
// That directory has one entry, a directory that is named after the holder. Both
// are made under a temporary name and then renamed. A rename onto a directory
// succeeds only if that is empty, and every network file system decides it on the
// server. So there is one holder at most, and no lock is ever seen without its holder.
type holder string

const jobPrefix = "job-"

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
	if job, isJob := h.job(); isJob {
		return fmt.Errorf("%s: %w: the job %q is writing a record; let it finish, or end it with `qiofs put FILE --job NAME` and --finish or --abort",
			path, errs.ErrLocked, job)
	}
	who := "an unknown writer"
	if p, known := parseProcess(h); known {
		who = fmt.Sprintf("process %d on the host %q", p.pid, p.host)
	}
	return fmt.Errorf("%s: %w: %s; if that has crashed, remove the directory %s", path, errs.ErrLocked, who, lockDir(path))
}

func jobHolder(job string) (holder, error) {
	h := holder(jobPrefix + url.PathEscape(job))
	if job == "" || len(h) > maxName {
		return "", errs.Invalidf("expected a short name for the job, found %.60q", job)
	}
	return h, nil
}

func (h holder) job() (name string, isJob bool) {
	escaped, isJob := strings.CutPrefix(string(h), jobPrefix)
	name, err := url.PathUnescape(escaped)
	return name, isJob && err == nil
}

// LockForJob locks a file, which need not exist yet, for all the processes of a job.
// Each of them calls it. The lock outlives them, until [UnlockJob]. The directory
// that it returns is the job's own, for what its processes must tell each other.
func LockForJob(path, job string) (dir string, err error) {
	h, err := jobHolder(job)
	if err != nil {
		return "", err
	}
	if Exists(h.dir(path)) {
		return h.dir(path), nil
	}
	// A writer that is between two changes holds only its flock.
	file, err := flock(path, syscall.LOCK_SH)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !Exists(h.dir(path)) {
		return "", err
	}
	if file != nil {
		defer file.Close()
	}
	if err := h.take(path); err != nil {
		return "", err
	}
	// If a loss of power took the lock, the next writer would cut the job's tail.
	return h.dir(path), errors.Join(Real{}.SyncDir(lockDir(path)), Real{}.SyncDir(filepath.Dir(path)))
}

// JobOf returns the job that has locked a file, and its directory.
func JobOf(path string) (job, dir string, locked bool) {
	h, _ := holderOf(path)
	job, locked = h.job()
	return job, h.dir(path), locked
}

// UnlockJob ends a job's lock, and removes its directory in one step. If the job has no lock, it does nothing.
func UnlockJob(path, job string) error {
	h, err := jobHolder(job)
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(path)
	discarded := dir + partialPrefix + rand.Text()[:16]
	if err := os.Rename(h.dir(path), discarded); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	os.Remove(lockDir(path))
	// NFS keeps a removed file for as long as another process has it open, which is not long.
	for deadline := time.Now().Add(time.Second); os.RemoveAll(discarded) != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	return Real{}.SyncDir(filepath.Dir(path))
}
