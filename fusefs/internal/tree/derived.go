package tree

import (
	"slices"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/store"
)

// A derivation is a read-only file at the root, which some lattice files have, and which is worked out from their records.
type derivation struct {
	name string
	// of returns the contents, or nil if the lattice file is not of that sort. An
	// error is the reason why it has none though it might, and goes to status.
	// It runs without the lock, once for each state of the records.
	of func(*store.File, field.View) (source, error)
}

var derivations = []derivation{{name: "propagator.npy", of: propagatorArray}}

// arrayOf is the source of an .npy file of a field that is no one record.
func arrayOf(file *store.File, d field.Description, view field.View, open func(field.View) (*payload.Payload, error)) (source, error) {
	f := shownField{file: file, description: d, view: view, payload: open}
	if err := f.measure(true); err != nil {
		return nil, err
	}
	return derivedArray{f}, nil
}

type derivedArray struct{ field shownField }

func (a derivedArray) size() (int64, error) { return a.field.size, nil }

func (a derivedArray) open(errors *journal) (openSource, error) { return a.field.open(errors) }

func isDerivedName(name string) bool {
	return slices.ContainsFunc(derivations, func(d derivation) bool { return d.name == name })
}

// derive brings the derived files up to date, and returns why some are missing. It takes the lock, but not for the work.
func (t *Tree) derive() (reasons map[string]string) {
	t.deriving.Lock()
	defer t.deriving.Unlock()
	s, err := t.snapshot()
	if err != nil {
		return nil
	}
	defer s.release()
	if t.derived != nil && t.derived.revision == s.revision {
		return t.derived.reasons
	}
	reasons = map[string]string{}
	for i, d := range derivations {
		contents, err := d.of(s.file, s.view)
		if err != nil {
			contents, reasons[d.name] = nil, err.Error()
		}
		t.showDerived(d.name, derivedFile{tree: t, ino: inoFirstDerived + uint64(i), contents: contents, revision: s.revision})
	}
	t.derived = &derived{s.revision, reasons}
	return reasons
}

// derived is the outcome of derive, for one state of the records.
type derived struct {
	revision uint64
	reasons  map[string]string // by name
}

// underived tells status why derived files are missing.
func (t *Tree) underived() (lines []string) {
	for name, reason := range t.derive() {
		lines = append(lines, "there is no "+name+": "+reason)
	}
	slices.Sort(lines)
	return lines
}

// showDerived takes the lock. It leaves a user's file of that name alone.
func (t *Tree) showDerived(name string, f derivedFile) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, isUsers := t.root.children[name].(*file); isUsers {
		return
	}
	delete(t.root.children, name)
	if f.modified = t.clock.latest; f.contents != nil {
		t.root.children[name] = &f
	}
}

// A derivedFile is a derivation's file, for one state of the records.
type derivedFile struct {
	tree            *Tree
	ino             uint64
	contents        source
	modified        time.Time
	revision, epoch uint64
}

func (f *derivedFile) entry(name string) Entry { return Entry{Name: name, Ino: f.ino} }

func (f *derivedFile) node(epoch uint64) Node {
	now := *f
	now.epoch = epoch
	return &now
}

func (f *derivedFile) Stat() (a Attributes, err error) {
	a = NewAttributes(f.ino, ReadOnlyMode, f.modified)
	a.Gen = f.revision + f.epoch
	a.Size, err = f.contents.size()
	return a, err
}

func (f *derivedFile) Open() (Reader, error) {
	t, epoch := f.tree, f.tree.epoch()
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.revision != t.engine.Revision || f.epoch != epoch {
		return nil, syscall.ESTALE
	}
	r, err := f.contents.open(&t.errors)
	if p, isPayload := r.(*payloadReader); isPayload {
		p.uncache = func() {} // no writer ever comes through this inode
	}
	return r, t.errors.report(err)
}
