package tree

import (
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	nameFileXML  = "file.xml"
	nameBinX     = "binx.xml"
	nameChecksum = "checksum"
	namePayload  = "payload"
	nameXML      = "record.xml"
	suffixNpy    = ".npy"
)

const errReadOnly = syscall.EROFS

// A place is what folders and files have in common: where they are in a tree.
type place struct {
	Attributes
	tree   *Tree
	parent *folder // nil once removed, and for the root
	name   string
}

func (p *place) path() string {
	if p.parent == nil {
		return p.name
	}
	return path.Join(p.parent.path(), p.name)
}

// A folder is the root, records/, npy/ or a record's directory.
type folder struct {
	place
	children map[string]Node
	record   *recordDir // if it is one
}

func (t *Tree) newPlace(parent *folder, name string, ino uint64, mode uint32) place {
	return place{NewAttributes(ino, mode, t.created), t, parent, name}
}

func (t *Tree) newFolder(parent *folder, name string, ino uint64) *folder {
	f := &folder{place: t.newPlace(parent, name, ino, dirMode), children: map[string]Node{}}
	if parent != nil {
		parent.children[name] = f
	}
	return f
}

func (f *folder) addFile(name string, ino uint64, base source) *file {
	child := &file{place: f.tree.newPlace(f, name, ino, fileMode), base: base}
	f.children[name] = child
	return child
}

// child returns nil if there is none. Most nodes are made only when they are first asked for.
func (f *folder) child(name string) Node {
	if f.record != nil {
		f.record.populate()
	}
	if child, found := f.children[name]; found || f != f.tree.npy {
		return child
	}
	if dir := f.tree.recordOfNpy(name); dir != nil && dir.showsNpy() {
		base, err := npySource(dir, f.tree.options.View)
		if err == nil {
			return f.addFile(name, dir.inoFor(suffixNpy), base)
		}
	}
	return nil
}

// file returns the child of that name, if it is a file.
func (f *folder) file(name string) *file {
	child, _ := f.child(name).(*file)
	return child
}

func (f *folder) Stat() (Attributes, error) {
	f.tree.mu.Lock()
	defer f.tree.mu.Unlock()
	return f.Attributes, nil
}

func (f *folder) Lookup(name string, by Caller) (Node, error) {
	f.tree.mu.Lock()
	child := f.child(name)
	madeUp := f.record != nil && name == nameChecksum && f.record.checksumMadeUp
	f.tree.mu.Unlock()
	// cp and mv create the files of a new directory exclusively. If the checksum
	// comes last, they must not trip over the one that the commit put there.
	if child == nil || madeUp && by.Thread != 0 && by.Thread == f.record.maker {
		return nil, syscall.ENOENT
	}
	return child, nil
}

func (f *folder) List() ([]Entry, error) {
	t := f.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.record != nil {
		f.record.populate()
	}
	entries := make([]Entry, 0, len(f.children))
	for name, child := range f.children {
		entries = append(entries, entryOf(name, child))
	}
	if f == t.npy {
		for _, dir := range t.stored {
			if name := dir.name + suffixNpy; f.children[name] == nil && dir.showsNpy() {
				entries = append(entries, entryOf(name, f.child(name)))
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func entryOf(name string, child Node) Entry {
	switch child := child.(type) {
	case *folder:
		return Entry{name, child.Ino, true}
	case *file:
		return Entry{name, child.Ino, false}
	case *report:
		return Entry{name, child.Ino, false}
	default:
		return Entry{name, inoRaw, true}
	}
}

func (f *folder) touch() { f.Modified, f.tree.info = time.Now(), nil }
