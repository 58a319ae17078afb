package fusefs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
)

// StagedError is Unmount's refusal to leave files that are not committed.
type StagedError struct {
	Dir    string
	Staged []string // each thing, with what it waits for
}

func (e *StagedError) Error() string {
	return fmt.Sprintf("%s: not everything is in the file yet: finish or remove what is staged, or add --discard", e.Dir)
}

// Unmount ends the mount at dir, also a stale one, and returns once its file is
// closed. If anything is staged it returns a *StagedError, unless discard is
// set: then it deletes all of the file's staged data, that of earlier mounts too.
func Unmount(dir string, discard bool) error {
	dir = resolve(dir)
	mount, found := findMount(dir)
	if !found {
		return fmt.Errorf("%s: no qiofs mount is there; `findmnt -t fuse.qiofs` lists them", dir)
	}
	state, err := settledControl(dir)
	if err != nil && !isStale(dir) && !errors.Is(err, os.ErrPermission) {
		return err
	}
	if len(state.Staged) > 0 && !discard {
		return &StagedError{dir, state.Staged}
	}
	wait := watchProcess(state.PID)
	err = unmount(dir, isStale(dir))
	if wait(err == nil); err != nil || !discard || !mount.writable {
		return err
	}
	return discardStaged(mount.source)
}

// settledControl gives the kernel a moment to send the release of a file that was just closed.
func settledControl(dir string) (state control, err error) {
	for range 10 {
		text, err := os.ReadFile(filepath.Join(dir, controlName))
		if err != nil {
			return state, err
		}
		if err := json.Unmarshal(text, &state); err != nil || len(state.Staged) == 0 {
			return state, err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return state, nil
}

func isStale(dir string) bool {
	err := syscall.Statfs(dir, new(syscall.Statfs_t))
	return errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ECONNABORTED)
}

func discardStaged(path string) error {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			return fmt.Errorf("%s: unmounted, but nothing was discarded: another writer has the file now", path)
		}
	}
	return os.RemoveAll(tree.StagingOf(path))
}

func unmount(dir string, lazy bool) error {
	err := tryUnmount(dir, lazy)
	// A descriptor that was just closed, or a process that just ended, may hold the mount for a moment.
	for tries := 0; errors.Is(err, syscall.EBUSY) && tries < 10; tries++ {
		time.Sleep(20 * time.Millisecond)
		err = tryUnmount(dir, lazy)
	}
	if errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("%s: the mount is busy: leave it and close its files; `fuser -vm %[1]s` shows who uses it", dir)
	} else if err != nil {
		return fmt.Errorf("%s: cannot unmount: %w", dir, err)
	}
	return nil
}

func tryUnmount(dir string, lazy bool) error {
	flags, args := 0, []string{"-u", "--", dir}
	if lazy {
		flags, args[0] = lazyUnmount, "-uz"
	}
	if err := syscall.Unmount(dir, flags); !errors.Is(err, syscall.EPERM) {
		return err
	}
	helper, err := fusermount()
	if err != nil {
		return errors.New("fusermount3 is missing: install the package fuse3")
	}
	command := exec.Command(helper, args...)
	command.Env = append(os.Environ(), "LC_ALL=C")
	output, err := command.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case bytes.Contains(output, []byte("resource busy")):
		return syscall.EBUSY
	default:
		return fmt.Errorf("%s: %w", bytes.TrimSpace(output), err)
	}
}

type mountEntry struct {
	device, source string
	writable       bool
}

var octalEscape = regexp.MustCompile(`\\[0-7]{3}`)

func unescape(field string) string {
	return octalEscape.ReplaceAllStringFunc(field, func(escape string) string {
		char, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(char)})
	})
}

// findMount looks for a qiofs mount without touching it, since it may be stale.
func findMount(dir string) (mountEntry, bool) {
	table, _ := os.ReadFile("/proc/self/mountinfo") // without it there are no FUSE mounts to find
	for _, line := range slices.Backward(strings.Split(string(table), "\n")) {
		// ID PARENT DEVICE ROOT DIR OPTIONS [TAG...] - TYPE SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		place, system := strings.Split(before, " "), strings.Split(after, " ")
		if len(place) > 4 && len(system) > 2 && unescape(place[4]) == dir {
			return mountEntry{place[2], unescape(system[1]), strings.HasPrefix(system[2], "rw")}, system[0] == "fuse.qiofs"
		}
	}
	return mountEntry{}, false
}
