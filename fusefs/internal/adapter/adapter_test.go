package adapter

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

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
