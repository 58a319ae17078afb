package commit

import (
	"bytes"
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

// A Handle is a File that is open for writing. Duplicates and children share it.
type Handle struct {
	file   *File
	id     rule.Handle
	opener int
	dirty  bool // it has changed the file since it was last closed
	// lost is the failure of a write that was acknowledged. It fails all later calls, so that one is sure to be heard.
	lost error

	// contents is what the file last held for this handle, and stays readable after a commit or a removal.
	contents io.ReaderAt
	release  func()
}

// Open takes the flags of open(2), with O_CREAT only for a file that is new.
func (f *File) Open(c *Change, flags int) (_ *Handle, err error) {
	f.engine.handles++
	h := &Handle{file: f, id: f.engine.handles, opener: c.by.Process.ID, contents: new(bytes.Reader), release: func() {}}
	before := f.unit.state
	err = f.unit.step(rule.Open{Part: f.part, Handle: h.id, Process: h.opener, Flags: flags, Copies: c.by.Process.Copies}).Err
	if err == nil {
		err = h.start(c, flags)
	}
	if err != nil {
		f.unit.state = before
		c.later(h.release)
		return nil, f.named(err)
	}
	f.admit(c, h.opener, before.Files[f.part].AtRest())
	f.writers++
	return h, nil
}

// start gives a new handle the contents that its flags ask for: none, what is staged, or a copy of the stored text.
func (h *Handle) start(c *Change, flags int) error {
	switch f := h.file; {
	case flags&(os.O_TRUNC|os.O_EXCL) != 0:
		return f.truncate(c, 0, h)
	case flags&os.O_CREATE != 0:
		f.written(h)
		return h.stage(c, false)
	case f.staged != nil:
		return h.stage(c, false)
	case flags&syscall.O_ACCMODE == os.O_RDWR:
		text, err := f.text(c)
		h.contents = bytes.NewReader(text)
		return err
	default:
		return nil
	}
}

// stage stages the file, and holds that open until the handle is closed.
func (h *Handle) stage(c *Change, copies bool) error {
	if err := h.file.stage(c, copies); err != nil || h.holdsStaged() {
		return err
	}
	var release func()
	staged := h.file.staged
	if err := c.unlocked(func() (err error) { release, err = staged.Hold(); return err }); err != nil {
		return err
	}
	c.later(h.release)
	h.contents, h.release = staged, release
	return nil
}

func (h *Handle) holdsStaged() bool { return h.contents == io.ReaderAt(h.file.staged) }

// written tells the Entry of a change through a handle or nil, once for a run of writes.
func (f *File) written(through *Handle) {
	f.parsed = nil
	if through == nil || !through.dirty {
		f.entry.Written()
	}
	if through != nil {
		through.dirty = true
	}
}

// Truncate sets the size, through a handle or (with nil) by name.
func (f *File) Truncate(c *Change, size int64, through *Handle) error {
	if through != nil && through.lost != nil {
		return f.named(through.lost)
	}
	if f.staged == nil && size > 0 && size == f.entry.Size() {
		return nil // each of several writers may set the size, the last after the commit
	}
	return f.named(f.truncate(c, size, through))
}

func (f *File) truncate(c *Change, size int64, through *Handle) (err error) {
	next, action := rule.Step(*f.unit.state, rule.Truncate{Part: f.part, Handle: through.idOrNone(), Size: size})
	wasStaged := f.staged != nil
	switch {
	case action.Err != nil:
		return action.Err
	case through != nil:
		err = through.stage(c, size > 0)
	default:
		err = f.stage(c, size > 0)
	}
	if staged := f.staged; err == nil {
		err = c.unlocked(func() error { return staged.Truncate(size) })
	}
	if err != nil {
		if !wasStaged {
			f.unstage(c)
		}
		return err
	}
	f.unit.state = &next
	if size == 0 {
		f.launch = ""
	}
	f.written(through)
	f.unit.inspect(c)
	return nil
}

func (h *Handle) idOrNone() rule.Handle {
	if h == nil {
		return 0
	}
	return h.id
}

// ReadAt reads what is staged, or else what the file last held for this handle.
func (h *Handle) ReadAt(p []byte, offset int64) (int, error) {
	lock := h.file.engine.options.Lock
	lock.Lock()
	staged, own := h.file.staged, h.contents
	lock.Unlock()
	if staged != nil {
		// A commit may come in between.
		if n, err := staged.ReadAt(p, offset); !errors.Is(err, stage.ErrRemoved) {
			return n, err
		}
	}
	return own.ReadAt(p, offset)
}

// judge puts an event about the file to the rule. An array that waited for this file commits too.
func (f *File) judge(through *Handle, by Caller, event func(*Change) rule.Event) error {
	var array *File
	err := f.engine.Change(by, f.entry.Needs, func(c *Change) error {
		f.unit.inspect(c)
		err := f.unit.judge(c, event(c))
		if through != nil && through.lost != nil {
			return f.named(through.lost)
		}
		if r := f.unit.record; r != nil && err == nil && !r.state.Files[rule.XML].InUse() {
			array, r.waitingArray = r.waitingArray, nil
		}
		return err
	})
	if array != nil {
		return array.judge(nil, by, func(*Change) rule.Event { return rule.Sync{} })
	}
	return err
}

// Flush is one close of one duplicate.
func (h *Handle) Flush(by Caller) error {
	return h.file.judge(h, by, func(c *Change) rule.Event {
		h.dirty = false
		return rule.Close{Part: h.file.part, Handle: h.id, Process: by.Process.ID, Thread: by.Thread, Dying: by.Process.Dying, Shared: h.isShared(c)}
	})
}

// sharingPatience outlasts a child that holds its parent's files only until it runs another program.
const sharingPatience = 200 * time.Millisecond

// isShared reports whether another process has the file open for writing, if the rule needs to know.
func (h *Handle) isShared(c *Change) (shared bool) {
	f, process := h.file, c.by.Process.ID
	if !f.unit.state.AsksIfShared(f.part, h.id, process) {
		return false
	}
	path, patience := filepath.Join("/", f.engine.options.MountPoint, f.entry.Path()), sharingPatience
	if process != h.opener {
		patience = 0 // the release commits in any case
	}
	_ = c.unlocked(func() error { shared = host.IsHeldByOthers(path, process, patience); return nil })
	return shared
}

// Sync is an fsync through a handle or nil. It commits what is complete, and otherwise makes the staged file durable.
func (f *File) Sync(through *Handle, by Caller) error {
	err := f.judge(through, by, func(*Change) rule.Event {
		return rule.Sync{Part: f.part, Handle: through.idOrNone(), Process: by.Process.ID}
	})
	if err != nil {
		return err
	}
	return f.engine.Change(by, f.entry.Needs, func(c *Change) error {
		if f.staged == nil || f.removed {
			return nil
		}
		return f.named(c.unlocked(f.staged.Sync))
	})
}

// Close is the release of the last duplicate. Its error reaches only Options.Failed.
func (h *Handle) Close() {
	_ = h.file.judge(h, Caller{}, func(c *Change) rule.Event {
		h.file.writers--
		c.later(h.release)
		return rule.Release{Part: h.file.part, Handle: h.id}
	})
}
