package tree

import (
	"io"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
)

// A file is a regular file that a user may write. It shows what is staged, and otherwise its base.
type file struct {
	place
	unit     *unit
	part     rule.Part
	owner    *recordDir // of an array that nobody has changed
	identity *identity  // nil until it is asked for
	epoch    uint64

	base source
	pin  *pin // base, once it is open for writers that read too

	staged *stage.File
	unhold func()  // keeps staged open for the writers
	parsed *parsed // what staged says, until it is written again
	shifts uint64  // the tree's, when staging began

	writers int // open handles
}

func (f *file) isWritten() bool { return f.staged != nil || f.writers > 0 }

// size gives the last that was known, once the file or its record is gone.
func (f *file) size() int64 {
	if f.staged != nil {
		f.Size = f.staged.Size()
	} else if f.base != nil {
		if size, err := f.base.size(); err == nil { // an open tells of the error
			f.Size = size
		}
	}
	return f.Size
}

// needs returns the units that a change to the file must lease, and makes the tree remember it.
func (f *file) needs() []*unit {
	if f.owner != nil {
		f.owner.keep()
		f.owner = nil
	}
	if f.unit.record != nil {
		f.unit.record.keep()
	}
	if f.unit.state.Kind == rule.Array {
		return append(f.tree.needsOfArray(f.name), f.unit)
	}
	return []*unit{f.unit}
}

// contents returns a reader of the file as it is now, for use without the lock.
func (f *file) contents() (readerAt, error) {
	switch {
	case f.staged != nil:
		return unheld{f.staged}, nil
	case f.pin == nil && f.base == nil:
		return nil, syscall.ESTALE
	case f.pin != nil:
		return f.pin.share(), nil
	}
	r, err := f.base.open(&f.tree.errors)
	if err != nil || f.writers == 0 {
		return r, err
	}
	f.pin = newPin(r)
	return f.pin.share(), nil
}

// text returns the contents of a small file. It drops the lock.
func (f *file) text() ([]byte, error) {
	size := f.size()
	if size > rule.MaxText {
		return nil, Refuse(syscall.EINVAL, "%s has %d bytes, but the limit is 64 MiB", f.name, size)
	}
	r, err := f.contents()
	if err != nil {
		return nil, err
	}
	text := make([]byte, size)
	return text, f.tree.unlocked(func() error {
		defer r.Close()
		_, err := io.ReadFull(io.NewSectionReader(r, 0, size), text)
		return err
	})
}

// A seed fills a new staged file from the old contents, which it closes.
type seed func(staged *stage.File, old readerAt, size int64) error

func seedCopy(staged *stage.File, old readerAt, size int64) error {
	defer old.Close()
	_, err := io.CopyBuffer(io.NewOffsetWriter(staged, 0), io.NewSectionReader(old, 0, size), make([]byte, min(size+1, 1<<20)))
	return err
}

func seedOverlay(staged *stage.File, old readerAt, size int64) error {
	return staged.Overlay(old, size)
}

// seedForChange is for a write or truncation that keeps some of the old contents.
// Data is not copied: a new payload must be written whole.
func (f *file) seedForChange() seed {
	if f.unit.state.Kind == rule.Array || f.unit.record != nil && f.part == rule.Payload {
		return seedOverlay
	}
	return seedCopy
}

// stage gives the file a staged file, unless it has one. With no seed that is empty. It drops the lock.
func (f *file) stage(fill seed) (err error) {
	if f.staged != nil {
		return nil
	}
	t, size, path, isRemoved := f.tree, f.size(), f.path(), f.parent == nil
	var old readerAt
	if fill != nil && (f.base != nil || f.pin != nil) {
		old, err = f.contents()
		if err != nil {
			return err
		}
	}
	var staged *stage.File
	var unhold func()
	err = t.unlocked(func() (err error) {
		staged, unhold, err = t.createStaged(path, isRemoved)
		switch {
		case old == nil:
		case err != nil:
			old.Close()
		default:
			err = fill(staged, old, size)
		}
		return err
	})
	if staged != nil {
		f.staged, f.unhold, f.shifts = staged, unhold, t.shifts
	}
	if err != nil {
		f.unstage()
	}
	return err
}

// createStaged makes a staged file and holds it. One that is unnamed goes when it is no longer held.
func (t *Tree) createStaged(path string, unnamed bool) (staged *stage.File, unhold func(), err error) {
	if unnamed {
		staged, err = t.area.CreateUnnamed()
	} else {
		staged, err = t.area.Create(path)
	}
	if err != nil {
		return nil, nil, err
	}
	unhold, err = staged.Hold()
	if unnamed || err != nil {
		staged.Remove()
	}
	if err != nil {
		return nil, nil, err
	}
	return staged, unhold, nil
}

// unstage drops what is staged. Readers that have it open keep it.
func (f *file) unstage() {
	f.size()
	f.letGo()
	if f.staged != nil {
		f.tree.later(f.staged.Remove)
	}
	f.staged, f.parsed = nil, nil
}

func (f *file) letGo() {
	if f.unhold != nil {
		f.tree.later(f.unhold)
		f.unhold = nil
	}
}

func (f *file) unpin() {
	if f.pin != nil {
		f.tree.later(f.pin.Close)
		f.pin = nil
	}
}

// rest gives up what only writers need, if there are none.
func (f *file) rest() {
	if f.writers > 0 {
		return
	}
	if f.parent == nil {
		f.unstage()
	}
	f.letGo()
	f.unpin()
	f.dismissWriters()
}

// show gives the file new committed contents.
func (f *file) show(base source) {
	f.unpin()
	f.unmap()
	f.base = base
	f.retire(true)
}

// settle replaces what is staged with what was committed from it.
func (f *file) settle(base source) {
	f.unstage()
	f.show(base)
}

// pinForWriters keeps the committed contents readable through open handles, whatever becomes of their record.
func (f *file) pinForWriters() {
	if f.writers > 0 && f.staged == nil {
		if r, err := f.contents(); err == nil { // otherwise their reads fail
			r.Close()
		}
	}
}

// detach takes the file out of the tree. Open handles keep what they had.
func (f *file) detach() {
	state := f.unit.state.Files[f.part]
	f.unit.step(rule.Unlink{Part: f.part})
	delete(f.parent.children, f.name)
	f.pinForWriters()
	f.orphan(state)
}

// orphan turns a file that has lost its name into scratch.
func (f *file) orphan(state rule.File) {
	f.unit, f.part = new(newUnit(rule.Scratch, false)), rule.Only
	f.unit.step(rule.Rename{Part: rule.Only, File: state})
	f.size()
	f.parent, f.base = nil, nil
	if f.staged != nil && f.writers > 0 {
		f.tree.later(f.staged.Remove)
	}
	f.unmap()
	f.rest()
}

// restage moves what is staged to where its file now is. If that fails it still serves from where it was.
func (f *file) restage() {
	if staged, path := f.staged, f.path(); staged != nil {
		f.tree.later(func() { _ = f.tree.errors.report(staged.Move(path)) })
	}
}
