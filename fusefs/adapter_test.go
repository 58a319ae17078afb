package fusefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records"
)

func TestErrorsBecomeErrnos(t *testing.T) {
	for err, want := range map[error]syscall.Errno{
		nil:                                             0,
		syscall.ESTALE:                                  syscall.ESTALE,
		tree.Refuse(syscall.EFBIG, "too long"):          syscall.EFBIG,
		&fs.PathError{Err: syscall.ENOSPC}:              syscall.ENOSPC,
		fmt.Errorf("x: %w", records.ErrInvalid):         syscall.EINVAL,
		errors.New("anything else"):                     syscall.EIO,
		errors.Join(syscall.ENOENT, records.ErrDamaged): syscall.EIO,
	} {
		if got := errnoOf(err); got != want {
			t.Errorf("%v: expected %v, found %v", err, want, got)
		}
	}
}

func TestOnlyAThreadsSecondStaleOpenIsItsLast(t *testing.T) {
	var r retries
	for i, open := range []struct {
		thread        int
		isStale, want bool
	}{{1, true, false}, {2, true, false}, {1, true, true}, {1, true, false}, {2, false, false}, {2, true, false}} {
		if got := r.note(open.thread, open.isStale); got != open.want {
			t.Errorf("open %d: expected %v, found %v", i, open.want, got)
		}
	}
}

func TestAMountPointMayNotHideWhatTheServerNeeds(t *testing.T) {
	dir := t.TempDir()
	point := mountPoint{dir: host.Resolve(dir) + "/a/b"}
	if point.prepare(dir+"/file", dir+"/a/b/cache") == nil {
		t.Error("a cache inside the mount was accepted")
	}
	if err := point.prepare(dir+"/file", ""); err != nil {
		t.Fatal(err)
	}
	point.remove()
	if left, err := os.ReadDir(dir); err != nil || len(left) != 0 {
		t.Errorf("left %v: %v", left, err)
	}
}
