package commit

import (
	"fmt"
	"io"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
)

// An Entry is a File's name, and what it shows while nothing is staged.
type Entry interface {
	Path() string
	// Needs returns the units that a change to the file must lease.
	Needs() []*Unit
	// Size is that of what is staged, or else of what is stored.
	Size() int64
	// OpenStored returns the stored contents, which are read and released without the lock.
	OpenStored() (contents io.ReaderAt, release func(), err error)
	// Written hears that a writer has begun to change the contents.
	Written()
	// Committed hears that what was staged is now in the lattice file.
	Committed(AsWritten)
	// Record returns the record that an array stands for. If there is none it makes one, or returns nil.
	Record(orNew bool) *Record
}

// AsWritten says how a committed file can go on showing the bytes that it was given.
// If it is all zero, the file is a payload, which its Record shows in its View.
type AsWritten struct {
	Text []byte
	// An array is its Header, and then the payload of its Record in a View.
	Header []byte
	View   field.View
	// No view gives Fortran order back, so such an array's staged file is Kept.
	Kept *stage.File
}

// A File is the part of a writable file that has to do with committing.
type File struct {
	Slot
	engine  *Engine
	entry   Entry
	staged  *stage.File
	parsed  *parsed // what staged says, until it is written again
	writers int     // open handles
	launch  string  // the mpirun or srun that last wrote to it
	removed bool
}

// NewFile puts a file in a Slot.
func (e *Engine) NewFile(at Slot, entry Entry) *File {
	f := &File{engine: e, entry: entry}
	f.occupy(at)
	return f
}

func (f *File) occupy(at Slot) {
	if f.unit != nil && f.unit.files[f.part] == f {
		f.unit.files[f.part] = nil
	}
	f.Slot, f.parsed, at.unit.files[at.part] = at, nil, f
}

// Staged returns the bytes that are not committed yet, or nil.
func (f *File) Staged() *stage.File { return f.staged }

// isStaged is false for a part that its directory lacks.
func (f *File) isStaged() bool { return f != nil && f.staged != nil }

// InUse reports whether the file is staged, open for writing, or about to be either.
func (f *File) InUse() bool { return f.staged != nil || f.writers > 0 || f.unit.IsBusy() }

// IsBare reports whether an error is an errno, with no reason to tell.
func IsBare(err error) bool {
	_, is := err.(syscall.Errno) //nolint:errorlint // a wrapped errno has a reason
	return is
}

// Named puts a path before an error that has a reason.
func Named(path string, err error) error {
	if err == nil || IsBare(err) {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (f *File) named(err error) error { return Named(f.entry.Path(), err) }

// read calls use without the lock, on the staged contents or else the stored ones.
func (f *File) read(c *Change, use func(*io.SectionReader) error) (err error) {
	var contents io.ReaderAt = f.staged
	size, release := f.entry.Size(), func() {}
	if f.staged == nil {
		contents, release, err = f.entry.OpenStored()
	}
	if err != nil {
		return err
	}
	return c.unlocked(func() error {
		defer release()
		return use(io.NewSectionReader(contents, 0, size))
	})
}

// text returns the contents of a small file.
func (f *File) text(c *Change) (text []byte, err error) {
	err = f.read(c, func(r *io.SectionReader) error {
		if r.Size() > rule.MaxText {
			return rule.Refusef(syscall.EINVAL, "it has %d bytes, but the limit for metadata is 64 MiB", r.Size())
		}
		text = make([]byte, r.Size())
		_, err := io.ReadFull(r, text)
		return err
	})
	return text, err
}

// stage gives the file a staged file, unless it has one. That is empty, or a copy of what is stored.
func (f *File) stage(c *Change, copies bool) error {
	if f.staged != nil {
		return nil
	} else if f.removed {
		return syscall.ESTALE
	}
	var staged *stage.File
	path := f.entry.Path()
	err := c.unlocked(func() (err error) { staged, err = f.engine.area.Create(path); return err })
	if err != nil {
		return err
	}
	if copies {
		err = f.read(c, func(stored *io.SectionReader) error {
			ctx, stop := c.context()
			defer stop()
			_, err := io.CopyBuffer(report.Writer(ctx, io.NewOffsetWriter(staged, 0)), stored, make([]byte, min(stored.Size()+1, 1<<20)))
			return err
		})
	}
	if err != nil {
		c.later(staged.Remove)
		return err
	}
	f.staged = staged
	return nil
}

// unstage drops what is staged. Those who have it open keep it.
func (f *File) unstage(c *Change) {
	if f.staged != nil {
		f.entry.Size() // it remembers the last size, for when the record is gone
		c.later(f.staged.Remove)
	}
	f.staged, f.parsed = nil, nil
}

// settle replaces what is staged with what was committed from it.
func (f *File) settle(c *Change, as AsWritten) {
	f.unstage(c)
	f.dropKept(c)
	f.entry.Committed(as)
}

func (f *File) dropKept(c *Change) {
	if release, isKept := f.engine.kept[f]; isKept {
		c.later(release)
		delete(f.engine.kept, f)
	}
}

// Remove is for a file that loses its name. Open handles keep what they had.
func (f *File) Remove(c *Change) {
	state := f.unit.state.Files[f.part]
	f.unit.step(rule.Unlink{Part: f.part})
	f.orphan(c, state)
}

// orphan turns the file into scratch, with the handles that it had in a state.
func (f *File) orphan(c *Change, state rule.File) {
	f.occupy(Alone(rule.Scratch, false))
	f.unit.step(rule.Rename{Part: rule.Only, File: state})
	f.removed = true
	f.dropKept(c)
	if f.staged != nil {
		c.later(f.staged.Remove)
	}
}

// Move renames the file into a Slot, over another file or nil, and commits what that completes.
// If the commit is refused the rename is undone, since the kernel then keeps the old names.
func (f *File) Move(c *Change, to Slot, replaced *File, rename func() (undo func())) error {
	from, wasStaged := f.Slot, f.staged != nil
	if err := f.stage(c, true); err != nil {
		return f.named(err)
	}
	c.Take(to.unit)
	fromState, toState := from.unit.state, to.unit.state
	var ofReplaced rule.File
	if replaced != nil {
		ofReplaced = replaced.unit.state.Files[replaced.part]
	}
	from.unit.step(rule.Unlink{Part: from.part})
	f.occupy(to)
	undo := rename()
	to.unit.inspect(c)
	arriving := fromState.Files[from.part]
	arriving.Contents = to.unit.state.Files[to.part].Contents
	if err := to.unit.judge(c, rule.Rename{Part: to.part, File: arriving}); err != nil {
		undo()
		f.occupy(from)
		from.unit.state, to.unit.state = fromState, toState
		if replaced != nil {
			replaced.occupy(replaced.Slot)
		}
		if !wasStaged {
			f.unstage(c)
		}
		return err
	}
	if replaced != nil {
		replaced.orphan(c, ofReplaced)
	}
	f.Restage(c)
	return nil
}

// Restage moves what is staged to the file's present path. If that fails it still serves from where it was.
func (f *File) Restage(c *Change) {
	if staged, path := f.staged, f.entry.Path(); staged != nil {
		c.later(func() { _ = f.engine.failed(staged.Move(path)) })
	}
}
