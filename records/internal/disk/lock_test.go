package disk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/qiofs/qiofs/records/errs"
)

func fileToLock(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// withoutFlock is a writer on a file system that has none, or on another host.
func withoutFlock(path string) *Lock { return &Lock{path: path, identity: thisProcess()} }

func wantLocked(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, errs.ErrLocked) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want ErrLocked with %q", err, words)
	}
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the directory has %v", entries)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := fileToLock(t, strings.Repeat("é", 127)+"n")
	first, err := LockFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = LockFile(path)
	wantLocked(t, err, "unmount")
	remote := withoutFlock(path)
	wantLocked(t, remote.Enter(), "remove the directory "+lockDir(path))

	first.Leave()
	wantAlone(t, path)
	if err := remote.Enter(); err != nil {
		t.Fatal(err)
	}
	remote.Leave() // with no flock, it keeps the directory
	wantLocked(t, first.Enter(), fmt.Sprint("process ", os.Getpid()))
	if err := errors.Join(remote.Close(), first.Enter(), first.Close()); err != nil {
		t.Fatal(err)
	}
	wantAlone(t, path)
}

func TestTheLockDirectoryHasOneHolder(t *testing.T) {
	path := fileToLock(t, "f")
	var inside, entries atomic.Int64
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 30 {
				if l := withoutFlock(path); l.Enter() == nil {
					entries.Add(1)
					if inside.Add(1) > 1 || !Exists(l.identity.entry(path)) {
						t.Error("two writers hold the lock")
					}
					inside.Add(-1)
					l.Close()
				}
			}
		})
	}
	writers.Wait()
	if entries.Load() == 0 {
		t.Error("no writer got the lock")
	}
	wantAlone(t, path)
}

func TestOnlyALockThatIsCertainlyDeadIsCleared(t *testing.T) {
	child := exec.Command("true")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	here := self()
	if here.boot == "" {
		t.Skip("there is no /proc")
	}
	for name, c := range map[string]struct {
		holder  process
		cleared bool
	}{
		"alive":             {here, false},
		"ended":             {process{here.host, here.boot, here.space, child.Process.Pid, "1"}, true},
		"pid used again":    {process{here.host, here.boot, here.space, here.pid, "x"}, true},
		"before a restart":  {process{here.host, "other", here.space, here.pid, here.started}, true},
		"another host":      {process{"elsewhere", "other", here.space, child.Process.Pid, "1"}, false},
		"another container": {process{here.host, here.boot, "7", child.Process.Pid, "1"}, false},
	} {
		path := fileToLock(t, "f")
		entry, err := c.holder.holder(0).install(path, "")
		if err != nil {
			t.Fatal(err)
		}
		entry.Close()
		if err := withoutFlock(path).Enter(); (err == nil) != c.cleared {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnotherHostsLockIsClearedIfItsFlockWouldShow(t *testing.T) {
	remote := process{"elsewhere", "other", "7", 42, "1"}.holder(0)
	for _, seen := range []bool{true, false} {
		path := fileToLock(t, "f")
		reach := flockReach(filepath.Dir(path))
		if reach == "" {
			t.Skip("there is no /proc")
		} else if !seen {
			reach = "elsewhere"
		}
		entry, err := remote.install(path, reach)
		if err != nil {
			t.Fatal(err)
		}
		_, err = LockName(path)
		wantLocked(t, err, "elsewhere")
		entry.Close() // as its death would
		if _, err = LockName(path); (err == nil) != seen {
			t.Errorf("with the reach %q: %v", reach, err)
		}
	}
	for mount, want := range map[[2]string]bool{
		{"nfs4", "rw,vers=4.2,local_lock=none"}: true, {"nfs", "rw,nolock,local_lock=all"}: false,
		{"lustre", "rw,flock,lazystatfs"}: true, {"lustre", "rw,localflock"}: false, {"gpfs", ""}: false,
	} {
		if serverKeepsLocks(mount[0], mount[1]) != want {
			t.Errorf("%q: expected %t", mount, want)
		}
	}
}
