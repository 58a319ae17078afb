package tree

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

const (
	nameFileXML = "file.xml"
	suffixNpy   = ".npy"
	maxName     = 255
)

// A place is what folders and files have in common: where they are in a tree.
type place struct {
	Attributes
	tree   *Tree
	parent *folder // nil once removed, and for the root
	name   string
}

func (t *Tree) newPlace(parent *folder, name string, ino uint64, mode uint32) place {
	if !t.engine.Writable() {
		mode &^= 0o222
	}
	return place{NewAttributes(ino, mode, t.created), t, parent, name}
}

// Path is from the root of the tree.
func (p *place) Path() string {
	if p.parent == nil {
		return p.name
	}
	return path.Join(p.parent.Path(), p.name)
}

func (p *place) named(err error) error { return commit.Named(p.Path(), err) }

// apply keeps modes, owners and times in memory until unmount: the file has no place for them.
func (p *place) apply(c Change) {
	if c.Mode != nil {
		p.Mode = p.Mode&syscall.S_IFMT | *c.Mode&0o7777
	}
	if c.UID != nil {
		p.UID = *c.UID
	}
	if c.GID != nil {
		p.GID = *c.GID
	}
	if c.Modified != nil {
		p.Modified = *c.Modified
	}
}

// A folder is a directory that may be written in: the root, records/, npy/, raw/,
// a record's directory, or a hidden one for scratch files.
type folder struct {
	place
	unit     *commit.Unit     // whose lease is the right to change the names
	children map[string]child // without those that are made on demand
	record   *recordDir       // if it is one
}

// A child is what a folder holds under a name.
type child interface {
	entry(name string) Entry
	// node returns what stands for the child, given the tree's epoch.
	node(epoch uint64) Node
}

func (t *Tree) newFolder(parent *folder, name string, ino uint64) *folder {
	f := &folder{place: t.newPlace(parent, name, ino, dirMode), unit: new(commit.Unit), children: map[string]child{}}
	if parent != nil {
		parent.children[name] = f
	}
	return f
}

func (f *folder) entry(name string) Entry { return Entry{name, f.Ino, true} }

func (f *folder) node(uint64) Node { return f }

// slotFor says what a file of that name is, here.
func (f *folder) slotFor(name string, stored bool) commit.Slot {
	t := f.tree
	if part, isPart := rule.PartNamed(name); isPart && f.record != nil {
		return f.record.Slot(part)
	}
	if _, isArray := recordNameOf(name); isArray && f == t.npy {
		return commit.Alone(rule.Array, stored)
	}
	if f == t.raw {
		if raw := t.findRaw(name); raw != nil {
			return t.engine.Raw(raw.n, stored)
		}
	}
	if f == t.root && name == nameFileXML {
		return commit.Alone(rule.Text, stored)
	}
	return commit.Alone(rule.Scratch, stored)
}

func (f *folder) newFile(name string, ino uint64, base source) *file {
	made := &file{place: f.tree.newPlace(f, name, ino, fileMode), base: base}
	made.File = f.tree.engine.NewFile(f.slotFor(name, base != nil), made)
	return made
}

func (f *folder) addFile(name string, ino uint64, base source) *file {
	made := f.newFile(name, ino, base)
	f.children[name] = made
	return made
}

// child returns nil if there is none.
func (f *folder) child(name string) child {
	if f.record != nil {
		f.record.populate()
	}
	if found, exists := f.children[name]; exists {
		return found
	}
	switch t := f.tree; f {
	case t.records:
		if d := t.recordDir(name); d != nil {
			return &d.folder
		}
	case t.npy:
		if d := t.recordOfArray(name); d != nil {
			if array := d.showArray(); array != nil {
				return array
			}
		}
	case t.raw:
		if raw := t.findRaw(name); raw != nil {
			return raw
		}
	}
	return nil
}

// file returns the child of that name, if it is a file.
func (f *folder) file(name string) *file {
	found, _ := f.child(name).(*file)
	return found
}

func (f *folder) Stat() (Attributes, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	return f.Attributes, nil
}

func (f *folder) Lookup(name string, by Caller) (Node, error) {
	t := f.tree
	var absent error = syscall.ENOENT
	if f == t.root && name == namePropagator {
		absent = Refuse(syscall.ENOENT, "%v", cmp.Or(t.findPropagator(), errors.New("its records hold nothing of that sort")))
	}
	found, isRetry := t.followDetour(by, nameIn{f, name})
	if !isRetry {
		epoch := t.epoch()
		t.mu.Lock()
		found = f.nodeOf(name, epoch, by)
		t.mu.Unlock()
	}
	if found == nil {
		return nil, absent
	}
	return found, nil
}

// nodeOf returns nil if the caller sees nothing of that name.
func (f *folder) nodeOf(name string, epoch uint64, by Caller) Node {
	found := f.child(name)
	if found == nil || f.record != nil && f.record.hides(name, by) {
		return nil
	}
	return found.node(epoch)
}

func (f *folder) List() ([]Entry, error) {
	if f == f.tree.root {
		_ = f.tree.findPropagator() // status tells why there is none
	}
	entries, s, err := f.listKept()
	if err != nil {
		return nil, err
	}
	defer s.release()
	switch t := f.tree; f {
	case t.raw:
		entries = s.listRaw(entries)
	case t.records, t.npy:
		entries = slices.Grow(entries, s.numbering.Next)
		for r := range s.all() {
			switch {
			case r.isKept:
			case f == t.records:
				entries = append(entries, Entry{r.name, inoOf(r.id), true})
			default:
				entries = append(entries, Entry{r.name + suffixNpy, inoOf(r.id + slotArray), false})
			}
		}
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

func byName(a, b Entry) int { return strings.Compare(a.Name, b.Name) }

// listKept lists the children that are in memory, and returns the snapshot that has the others.
func (f *folder) listKept() (entries []Entry, s *snapshot, err error) {
	t := f.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case f.record != nil:
		f.record.populate()
	case f == t.npy:
		for _, d := range t.catalog.kept {
			f.child(d.name + suffixNpy)
		}
	}
	for name, found := range f.children {
		entries = append(entries, found.entry(name))
	}
	if f != t.records && f != t.npy && f != t.raw {
		return entries, &snapshot{release: func() {}}, nil
	}
	s, err = t.snapshotLocked()
	return entries, s, err
}
