package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// Options say how to open an Engine.
type Options struct {
	View field.View
	Read store.Options
	// Write, if nil, makes every Change fail with EROFS.
	Write *ingest.WriteOptions
	// MountPoint is where the files appear, as /proc spells it, or "".
	MountPoint string
	// Lock is the user's, which the Engine shares.
	Lock *sync.Mutex
	// Failed hears the error of each call, since an errno gives no reason.
	Failed func(error)
	// Edited hears that an edit has put a new File in the place of the old.
	Edited func(*Change)
}

// An Engine holds one lattice file, and makes the changes to it.
type Engine struct {
	Numbering
	// File is the lattice file as it is now. An edit replaces it.
	File *store.File
	// Edits counts those replacements, and Revision all changes.
	Edits, Revision uint64
	// PastChanges is the sum of the Changes of the Files that were replaced.
	PastChanges uint64

	options Options
	ctx     context.Context // of every commit
	writer  *ingest.Writer
	area    *stage.Area
	release func() // of the hold on File

	writing sync.Mutex
	idle    sync.Cond   // a lease has ended
	active  int         // changes that have not ended
	waiting int         // those of them that wait for their lease
	shifts  uint64      // edits that may have renumbered the physical records
	handles rule.Handle // the latest
	kept    map[*File]func()
}

// Open opens a lattice file. Commits report to the context, and are cancelled with it.
func Open(ctx context.Context, path string, options Options) (_ *Engine, err error) {
	e := &Engine{options: options, ctx: ctx, release: func() {}, kept: map[*File]func(){}}
	e.idle.L = options.Lock
	if options.Write == nil {
		e.File, err = store.OpenContext(ctx, path, options.Read)
	} else {
		err = e.openWriter(path, *options.Write)
	}
	if err != nil {
		return nil, err
	}
	e.Original, e.Next = e.File.NumRecords(), e.File.NumRecords()
	e.area = stage.NewArea(e.File.Paths()[0])
	return e, nil
}

func (e *Engine) openWriter(path string, options ingest.WriteOptions) (err error) {
	notSingle := fmt.Errorf("%s: only a single file can be mounted for writing; to join or split a volume set, %v", path, advice.Convert)
	if err := e.options.View.CheckForWriting(); err != nil {
		return err
	}
	if options.Volumes != packing.SingleFile {
		return notSingle
	}
	if options.Mode != ingest.Append {
		// Find a bad view before the file is made, or emptied.
		if _, err := (field.Description{Extents: options.Extents}).ArrayShape(e.options.View); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	options.Reading = e.options.Read
	e.writer, err = ingest.OpenWriter(path, options)
	if err != nil {
		return err
	}
	if e.writer.File().IsVolumeSet() {
		e.writer.Close()
		return notSingle
	}
	e.hold(e.writer.File())
	return nil
}

// hold keeps the Writer's File readable while an edit replaces it.
func (e *Engine) hold(file *store.File) {
	e.File = file
	e.release, _ = file.Hold() // cannot fail: the Writer has it open, and nobody else uses the Writer
}

// Writable reports whether the Engine takes changes.
func (e *Engine) Writable() bool { return e.writer != nil }

// Leftovers returns the staged files that earlier mounts have left.
func (e *Engine) Leftovers() []string { return e.area.Leftovers() }

// Close closes the file once its last reader has done. Staged files stay on disk.
func (e *Engine) Close() error {
	if e.writer == nil {
		return e.File.Close()
	}
	e.Settle()
	for _, release := range e.kept {
		release()
	}
	e.area.Close()
	e.release()
	return e.writer.Close()
}

// A call is one change to the lattice file.
type call func(ctx context.Context, w *ingest.Writer) error

// write makes a call of the Writer. Each call may renumber the records, so choose
// picks it only when its turn has come. An edit may take effect and still fail to
// be synced. The lock is held from the moment that File is replaced, so that the
// caller can bring the names up to date before any reader looks.
func (c *Change) write(choose func() call) (tookEffect bool, err error) {
	e := c.engine
	_ = c.unlocked(func() error { e.writing.Lock(); return nil })
	defer e.writing.Unlock()
	chosen, old := choose(), e.File
	var file *store.File
	var changes uint64
	err = c.unlocked(func() error {
		ctx, stop := c.context()
		defer stop()
		err := chosen(ctx, e.writer)
		file, changes = e.writer.File(), uint64(old.Changes())
		if errors.Is(err, context.Canceled) {
			return rule.Refusef(syscall.EIO, "the commit was interrupted") // programs overlook EINTR from close
		}
		return err
	})
	e.Revision++
	if file == old {
		return err == nil, err
	}
	c.later(e.release)
	e.hold(file)
	e.Edits++
	e.PastChanges += changes
	e.options.Edited(c)
	return true, err
}

// context is for long work. It ends if the program that waits for the work is killed.
func (c *Change) context() (context.Context, context.CancelFunc) {
	return host.Caller(c.by.Thread).WhileAlive(c.engine.ctx)
}

// A Numbering follows records as others come and go. Each has a serial number, which
// is its place in the file when that was opened, or follows those if it was appended.
// A copy of a Numbering does not change.
type Numbering struct {
	Original, Next int   // serials below these were there at first, and have been given out
	removed        []int // sorted
}

// Count returns how many records the file has.
func (n Numbering) Count() int { return n.Next - len(n.removed) }

// Index returns a record's place in the file, and whether it is still there.
func (n Numbering) Index(serial int) (index int, exists bool) {
	before, isRemoved := slices.BinarySearch(n.removed, serial)
	return serial - before, !isRemoved
}

func (n *Numbering) remove(serial int) {
	at, _ := slices.BinarySearch(n.removed, serial)
	n.removed = slices.Concat(n.removed[:at], []int{serial}, n.removed[at:])
}
