package tree

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
)

// A handle turns the calls on a file that is open for writing into the rule's events.
type handle struct {
	file   *file
	id     rule.Handle
	opener int
}

func idOf(h Handle) rule.Handle {
	if own, isOwn := h.(*handle); isOwn {
		return own.id
	}
	return 0
}

// change is Tree.change for one file.
func (f *file) change(run func() error) error {
	return f.tree.change(f.needs, func() error {
		defer f.rest()
		return run()
	})
}

func (id *identity) OpenToWrite(flags int, by Caller) (h Handle, err error) {
	f := id.file
	err = f.change(func() (err error) {
		if err := id.admitWriter(); err != nil {
			return err
		}
		h, err = f.open(flags&^(os.O_CREATE|os.O_EXCL), by)
		return err
	})
	return h, err
}

// open makes a handle. With O_CREAT, the file is new.
func (f *file) open(flags int, by Caller) (_ Handle, err error) {
	t, creates, empties := f.tree, flags&os.O_CREATE != 0, flags&(os.O_TRUNC|os.O_EXCL) != 0
	if staged := f.staged; staged != nil && f.unhold == nil {
		var unhold func()
		err = t.unlocked(func() (err error) { unhold, err = staged.Hold(); return err })
		f.unhold = unhold
	} else if creates {
		err = f.stage(nil)
	}
	if err != nil {
		return nil, f.named(err)
	}
	t.handles++
	h, before := &handle{f, t.handles, by.Process}, f.unit.state
	f.unit.step(rule.Open{Part: f.part, Handle: h.id, Process: by.Process, ReadsToo: flags&syscall.O_ACCMODE == os.O_RDWR, Creates: creates})
	if empties {
		if err := f.truncate(0, h.id); err != nil {
			f.unit.state = before
			return nil, err
		}
	}
	f.writers++
	return h, nil
}

// truncate sets the size, through a handle or (with none) by name.
func (f *file) truncate(size int64, through rule.Handle) error {
	next, action := rule.Step(*f.unit.state, rule.Truncate{Part: f.part, Handle: through, Size: size})
	if action.Err != nil {
		return f.named(action.Err)
	}
	wasStaged, fill := f.staged != nil, f.seedForChange()
	if size == 0 {
		fill = nil
	}
	if err := f.stage(fill); err != nil {
		return f.named(err)
	}
	staged := f.staged
	if err := f.tree.unlocked(func() error { return staged.Truncate(size) }); err != nil {
		if !wasStaged {
			f.unstage()
		}
		return f.named(err)
	}
	f.unit.state, f.parsed, f.Modified = &next, nil, time.Now()
	f.noteWritten()
	f.inspect()
	return nil
}

func (id *identity) Change(c Change, through Handle) error {
	f := id.file
	return f.change(func() (err error) {
		if c.Size != nil && through == nil {
			err = id.admitWriter()
		}
		if c.Size != nil && err == nil {
			err = f.truncate(*c.Size, idOf(through))
		}
		if err == nil {
			f.apply(c)
		}
		return err
	})
}

// Write shares its lease, so that writes to several files, even of one record, go side by side.
func (h *handle) Write(p []byte, offset int64, by Caller) error {
	f, t := h.file, h.file.tree
	t.begin()
	defer t.end()
	if err := f.stageForWrite(); err != nil {
		return t.errors.report(f.named(err))
	}
	u, staged := f.unit, f.staged
	f.parsed, f.Modified = nil, time.Now()
	action := u.step(rule.Write{Part: f.part, Handle: h.id, Thread: by.Thread, Offset: offset, Length: int64(len(p))})
	if action.Err != nil {
		return t.errors.report(f.named(action.Err))
	}
	u.writes++
	err := t.unlocked(func() error { _, err := staged.WriteAt(p, offset); return err })
	u.writes--
	if err != nil {
		u.step(rule.WriteFailed{Part: f.part, Handle: h.id, Err: err})
	}
	return t.errors.report(f.named(err))
}

// stageForWrite waits until the file may be written. The first write to a committed file stages it, and needs the lease alone.
func (f *file) stageForWrite() error {
	t := f.tree
	for f.unit.lease != nil || f.staged == nil && f.unit.writes > 0 {
		t.idle.Wait()
	}
	if f.staged != nil {
		return nil
	}
	defer t.giveUp(new(lease).take(f.unit))
	f.noteWritten()
	return f.stage(f.seedForChange())
}

// noteWritten keeps the file's present identity in step with a change that may have come through an older one.
func (f *file) noteWritten() {
	if id := f.identity; id != nil && !id.written {
		f.retire(false)
	}
	if d := f.unit.record; d != nil && f.part == rule.Checksum {
		d.checksumAppeared = false
	}
}

// sharingPatience outlasts a child that holds its parent's files only until it runs another program.
const sharingPatience = 200 * time.Millisecond

// isShared reports whether another process has the file open for writing, if the rule needs to know. It drops the lock.
func (h *handle) isShared(by Caller) (shared bool) {
	f, t := h.file, h.file.tree
	if !f.unit.state.AsksIfShared(f.part, h.id, by.Process) {
		return false
	}
	path, patience := filepath.Join(t.options.MountPoint, f.path()), sharingPatience
	if by.Process != h.opener {
		patience = 0 // the release commits in any case
	}
	_ = t.unlocked(func() error { shared = host.IsHeldByOthers(path, by.Process, patience); return nil })
	return shared
}

func (h *handle) Flush(by Caller) error {
	return h.file.judge(func() rule.Event {
		shared := h.isShared(by)
		return rule.Close{Part: h.file.part, Handle: h.id, Process: by.Process, Thread: by.Thread, Killed: by.Killed, Shared: shared}
	})
}

// Sync commits what is complete, and otherwise makes the staged file durable.
func (id *identity) Sync(through Handle, by Caller) error {
	f := id.file
	if f.tree.writer == nil {
		return nil
	}
	err := f.judge(func() rule.Event {
		h, isHandle := through.(*handle)
		shared := isHandle && h.isShared(by)
		return rule.Sync{Part: f.part, Handle: idOf(through), Process: by.Process, Shared: shared}
	})
	if err != nil {
		return err
	}
	return f.change(func() error {
		if staged := f.staged; staged != nil {
			return f.named(f.tree.unlocked(staged.Sync))
		}
		return nil
	})
}

// Close is the release of the last duplicate. Its error reaches only status.
func (h *handle) Close() {
	_ = h.file.judge(func() rule.Event {
		h.file.writers--
		return rule.Release{Part: h.file.part, Handle: h.id}
	})
}

func (*handle) Cacheable() bool { return false }

// Lend reads the file as it is now.
func (h *handle) Lend(_ context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	t := h.file.tree
	for {
		t.mu.Lock()
		r, err := h.file.contents()
		t.mu.Unlock()
		n := 0
		if err == nil {
			n, err = r.ReadAt(spare, offset)
			r.Close()
		}
		switch {
		case errors.Is(err, stage.ErrRemoved): // a commit came in between
		case errors.Is(err, io.EOF):
			return [][]byte{spare[:n]}, func() {}, nil
		default:
			return [][]byte{spare[:n]}, func() {}, t.errors.report(err)
		}
	}
}
