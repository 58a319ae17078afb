package tree

import (
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

func (f *folder) Move(name string, into MutableDirectory, newName string, noReplace bool, by Caller) error {
	t := f.tree
	to, isFolder := into.(*folder)
	if !isFolder {
		return syscall.EPERM
	}
	needs := func() []*commit.Unit { return append(f.needsOf(name), to.needsOf(newName)...) }
	rewrites := func() bool {
		// The second try of a rename in the root would walk along no path, and so could not wait there.
		commits := to != t.root && to.slotFor(newName, false).Kind() != rule.Scratch
		removesRecord := to == t.records && to.child(newName) != nil
		return commits || removesRecord
	}
	return t.takeDetour(by, []nameIn{{f, name}, {to, newName}}, rewrites, func() error {
		return t.engine.Change(by, needs, func(c *commit.Change) error { return f.move(c, name, to, newName, noReplace) })
	})
}

func (f *folder) move(c *commit.Change, name string, to *folder, newName string, noReplace bool) error {
	t := f.tree
	if raw, isRaw := f.child(name).(*rawFile); isRaw {
		// An editor takes the old file for its backup. The name comes back at once.
		if err := raw.makeWritable(); err != nil {
			return err
		}
		c.Take(f.file(name).Unit())
	}
	switch {
	case f.child(name) == nil:
		return syscall.ENOENT
	case f == to && name == newName:
		return nil
	case to.child(newName) != nil && noReplace:
		return syscall.EEXIST
	case f == t.records && to == t.records:
		return t.renameRecord(c, t.recordDir(name), newName)
	case f.file(name) == nil:
		return Refuse(syscall.EPERM, "%s cannot be moved there", name)
	}
	if err := to.checkNewFile(newName); err != nil {
		return err
	}
	isStoredArray := f == t.npy && f.file(name).Staged() == nil
	if record, isArray := recordNameOf(newName); isStoredArray && to == t.npy && isArray {
		return t.renameArray(c, f.file(name), record)
	}
	return f.file(name).moveTo(c, to, newName)
}

// renameRecord gives a directory another name until unmount.
func (t *Tree) renameRecord(c *commit.Change, d *recordDir, name string) error {
	if err := t.records.checkName(name); err != nil {
		return err
	}
	if target := t.recordDir(name); target != nil {
		if err := target.removeIfEmpty(c); err != nil {
			return err
		}
	}
	d.resetArray(c)
	delete(t.records.children, d.name)
	d.name, t.records.children[name] = name, &d.folder
	t.records.touch()
	t.engine.Revision++
	d.restage(c)
	return nil
}

func (f *folder) restage(c *commit.Change) {
	for _, found := range f.children {
		switch found := found.(type) {
		case *file:
			found.Restage(c)
		case *folder:
			found.restage(c)
		}
	}
}

// renameArray renames the record behind a committed array, in place of any record of that name.
func (t *Tree) renameArray(c *commit.Change, array *file, name string) error {
	d := t.recordOfArray(array.name)
	if d == nil {
		return syscall.ENOENT
	}
	if target := t.recordDir(name); target != nil {
		for child := range target.children {
			if f := target.file(child); f == nil || f.Staged() != nil {
				return Refuse(syscall.ENOTEMPTY, "%s holds staged files; remove them first", target.Path())
			}
		}
		if err := target.Remove(c); err != nil {
			return err
		}
	}
	if old := t.npy.file(name + suffixNpy); old != nil {
		old.detach(c)
	}
	delete(t.npy.children, array.name)
	err := t.renameRecord(c, d, name)
	array.name, t.npy.children[name+suffixNpy] = name+suffixNpy, array
	return err
}

// put moves the file in memory.
func (f *file) put(parent *folder, name string) {
	delete(f.parent.children, f.name)
	f.parent, f.name, parent.children[name] = parent, name, f
}

// moveTo renames a file, and commits what that completes.
func (f *file) moveTo(c *commit.Change, to *folder, name string) error {
	from, oldName, base, old := f.parent, f.name, f.base, to.file(name)
	var replaced *commit.File
	if old != nil {
		replaced = old.File
	}
	err := f.Move(c, to.slotFor(name, false), replaced, func() (undo func()) {
		f.put(to, name)
		f.base = nil
		f.claimChecksum()
		return func() {
			f.put(from, oldName)
			if f.base = base; old != nil {
				to.children[name] = old
			}
		}
	})
	if err != nil {
		return err
	}
	if old != nil {
		old.loseName()
	}
	from.vacated(oldName)
	to.touch()
	return nil
}
