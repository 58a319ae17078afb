package tree

import (
	"fmt"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/store"
)

const namePropagator = "propagator.npy"

// A propagatorFile is the one array that a file's propagator is, whatever records hold it. It stands for one state of the records.
type propagatorFile struct {
	tree            *Tree
	array           *shownField // nil if there is no propagator
	whyNot          error       // if the records look like one, but are not
	modified        time.Time
	revision, epoch uint64
}

// findPropagator brings propagator.npy up to date. It returns why that is missing, if
// the file might have had one. It takes the lock, but not for the pass over the records.
func (t *Tree) findPropagator() (whyNot error) {
	t.searching.Lock()
	defer t.searching.Unlock()
	s, err := t.snapshot()
	if err != nil {
		return nil //nolint:nilerr // the file is closed, and has nothing to tell
	}
	defer s.release()
	if t.propagator != nil && t.propagator.revision == s.revision {
		return t.propagator.whyNot
	}
	f := &propagatorFile{tree: t, revision: s.revision}
	f.array, f.whyNot = propagatorArray(s.file, s.view)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.propagator, f.modified = f, t.clock.latest
	switch _, isUsers := t.root.children[namePropagator].(*file); {
	case isUsers:
	case f.array == nil:
		delete(t.root.children, namePropagator)
	default:
		t.root.children[namePropagator] = f
	}
	return f.whyNot
}

func propagatorArray(file *store.File, view field.View) (*shownField, error) {
	p, err := propagator.In(file)
	if p == nil {
		return nil, err
	}
	array := &shownField{file: file, description: p.Description, view: view, payload: p.Payload}
	if err := array.measure(true); err != nil {
		return nil, err
	}
	return array, nil
}

func (f *propagatorFile) entry(name string) Entry { return Entry{Name: name, Ino: inoPropagator} }

func (f *propagatorFile) node(epoch uint64) Node {
	now := *f
	now.epoch = epoch
	return &now
}

func (f *propagatorFile) Stat() (Attributes, error) {
	a := NewAttributes(inoPropagator, ReadOnlyMode, f.modified)
	a.Gen, a.Size = f.revision+f.epoch, f.array.size
	return a, nil
}

func (f *propagatorFile) Open() (Reader, error) {
	t, epoch := f.tree, f.tree.epoch()
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.revision != t.engine.Revision || f.epoch != epoch {
		return nil, syscall.ESTALE
	}
	r, err := f.array.open(&t.errors)
	if p, isPayload := r.(*payloadReader); isPayload {
		p.uncache = func() {} // no writer ever comes through this inode
	}
	return r, t.errors.report(err)
}

// propagatorNotes are for status. It takes the lock.
func (t *Tree) propagatorNotes() (notes []string) {
	if whyNot := t.findPropagator(); whyNot != nil {
		notes = append(notes, fmt.Sprintf("there is no %s: %v", namePropagator, whyNot))
	}
	return append(notes, t.BasisNotes()...)
}

// BasisNotes warns if the tree's layout is a code's, but its fermions are not in that code's basis.
func (t *Tree) BasisNotes() []string {
	const enough = 100 // a file's fermions are alike
	file, view := t.File(), t.options.View
	for n := 0; view.Layout != "" && n < min(file.NumRecords(), enough); n++ {
		if d := file.Record(n).Description; field.HasSpin(d) && field.BasisNote(d, view) != "" {
			return []string{fmt.Sprintf("%s: %s", t.path, field.BasisNote(d, view))}
		}
	}
	return nil
}

// BasisNote implements Committed.
func (r *payloadReader) BasisNote() string { return field.BasisNote(r.field.description, r.field.view) }
