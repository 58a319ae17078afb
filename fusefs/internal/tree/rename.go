package tree

import (
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

func (f *folder) Move(name string, into MutableDirectory, newName string, noReplace bool, by Caller) error {
	t := f.tree
	to, isFolder := into.(*folder)
	if !isFolder {
		return syscall.EPERM
	}
	needs := func() []*unit { return append(f.needsOf(name), to.needsOf(newName)...) }
	rewrites := func() bool {
		target, _ := to.unitFor(newName, false)
		return target.state.Kind != rule.Scratch && to != t.root || to == t.records && to.child(newName) != nil
	}
	return t.takeDetour(by, []nameIn{{f, name}, {to, newName}}, rewrites, func() error {
		return t.change(needs, func() error { return f.move(name, to, newName, noReplace) })
	})
}

func (f *folder) move(name string, to *folder, newName string, noReplace bool) error {
	t := f.tree
	if raw, isRaw := f.child(name).(*rawFile); isRaw {
		// An editor takes the old file for its backup. The name comes back at once.
		if err := raw.makeWritable(); err != nil {
			return err
		}
		f.unit.lease.take(f.file(name).unit)
	}
	switch {
	case f.child(name) == nil:
		return syscall.ENOENT
	case f == to && name == newName:
		return nil
	case to.child(newName) != nil && noReplace:
		return syscall.EEXIST
	case f == t.records && to == t.records:
		return t.renameRecord(t.recordDir(name), newName)
	case f.file(name) == nil:
		return Refuse(syscall.EPERM, "%s cannot be moved there", name)
	}
	if err := to.checkNewFile(newName); err != nil {
		return err
	}
	if record, isArray := recordNameOf(newName); f == t.npy && to == t.npy && isArray && f.file(name).staged == nil {
		return t.renameArray(f.file(name), record)
	}
	return f.file(name).moveTo(to, newName)
}

// renameRecord gives a directory another name until unmount.
func (t *Tree) renameRecord(d *recordDir, name string) error {
	if err := t.records.checkName(name); err != nil {
		return err
	}
	if target := t.recordDir(name); target != nil {
		if err := target.removeIfEmpty(); err != nil {
			return err
		}
	}
	d.resetArray()
	delete(t.records.children, d.name)
	d.name, t.records.children[name] = name, &d.folder
	t.records.touch()
	t.revision++
	d.restage()
	return nil
}

func (f *folder) restage() {
	for _, found := range f.children {
		switch found := found.(type) {
		case *file:
			found.restage()
		case *folder:
			found.restage()
		}
	}
}

// renameArray renames the record behind a committed array, in place of any record of that name.
func (t *Tree) renameArray(array *file, name string) error {
	d := t.recordOfArray(array.name)
	if d == nil {
		return syscall.ENOENT
	}
	if target := t.recordDir(name); target != nil {
		for child := range target.children {
			if f := target.file(child); f == nil || f.staged != nil {
				return Refuse(syscall.ENOTEMPTY, "%s holds staged files; remove them first", target.path())
			}
		}
		if err := target.remove(); err != nil {
			return err
		}
	}
	if old := t.npy.file(name + suffixNpy); old != nil {
		old.detach()
	}
	delete(t.npy.children, array.name)
	err := t.renameRecord(d, name)
	array.name, t.npy.children[name+suffixNpy] = name+suffixNpy, array
	return err
}

// A position is where a file is, in the tree and for the rule.
type position struct {
	parent *folder
	name   string
	unit   *unit
	part   rule.Part
}

func (f *file) position() position { return position{f.parent, f.name, f.unit, f.part} }

// put moves the file in memory.
func (f *file) put(at position) {
	delete(f.parent.children, f.name)
	f.parent, f.name, f.unit, f.part, f.parsed = at.parent, at.name, at.unit, at.part, nil
	f.parent.children[f.name] = f
}

// moveTo renames a file, and commits what that completes. If the commit is
// refused the rename is undone, since the kernel then keeps the old names.
func (f *file) moveTo(to *folder, name string) error {
	t, base, wasStaged := f.tree, f.base, f.staged != nil
	defer f.rest()
	if err := f.stage(seedCopy); err != nil {
		return f.named(err)
	}
	if f.staged.IsOverlay() {
		return Refuse(syscall.EBUSY, "%s is partly overwritten; write the rest, or remove it", f.path())
	}
	from, target, old := f.position(), position{parent: to, name: name}, to.file(name)
	target.unit, target.part = to.unitFor(name, false)
	to.unit.lease.take(target.unit)
	fromState, targetState := from.unit.state, target.unit.state
	var oldState rule.File
	if old != nil {
		oldState = old.unit.state.Files[old.part]
		old.pinForWriters()
	}
	from.unit.step(rule.Unlink{Part: from.part})
	f.put(target)
	f.base, f.shifts = nil, t.shifts
	if err := f.arrive(fromState.Files[from.part]); err != nil {
		f.put(from)
		f.base, from.unit.state, target.unit.state = base, fromState, targetState
		if old != nil {
			to.children[name] = old
		}
		if !wasStaged {
			f.unstage()
		}
		return err
	}
	if old != nil {
		old.orphan(oldState)
	}
	f.restage()
	from.parent.vacated(from.name)
	to.touch()
	return nil
}

// arrive tells the rule of a file that was renamed into its place.
func (f *file) arrive(state rule.File) error {
	f.inspect()
	state.Contents = f.unit.state.Files[f.part].Contents
	if d := f.unit.record; d != nil && f.part == rule.Checksum {
		d.checksumAppeared = false
	}
	return f.obey(f.unit.step(rule.Rename{Part: f.part, File: state}))
}
