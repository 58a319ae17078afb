package tree

import (
	"syscall"
)

func (f *folder) Rename(name string, into MutableDirectory, newName string, noReplace bool) error {
	to, isFolder := into.(*folder)
	if !isFolder {
		return syscall.EPERM
	}
	t := f.tree
	return t.mutate(func() error {
		moved, target := f.child(name), to.child(newName)
		switch {
		case moved == nil:
			return syscall.ENOENT
		case moved == target:
			return nil
		case len(newName) > maxName:
			return syscall.ENAMETOOLONG
		case target != nil && noReplace:
			return syscall.EEXIST
		case f == t.records && to == t.records:
			return t.renameRecord(t.recordDir(name), newName)
		case f.file(name) == nil:
			return Refuse(syscall.EPERM, "%s cannot be moved there", name)
		}
		if err := to.checkNewFile(newName); err != nil {
			return err
		}
		if record, isArray := recordNameOf(newName); f == t.npy && to == t.npy && isArray && f.file(name).draft == nil {
			return t.renameArray(f.file(name), record)
		}
		return f.file(name).moveTo(to, newName)
	})
}

// renameRecord gives a directory another name until unmount.
func (t *Tree) renameRecord(dir *recordDir, name string) error {
	if target := t.recordDir(name); target != nil {
		if err := target.removeIfEmpty(); err != nil {
			return err
		}
	}
	dir.resetNpy()
	delete(t.records.children, dir.name)
	dir.name, t.records.children[name] = name, &dir.folder
	t.records.touch()
	for child := range dir.children {
		dir.file(child).restage()
	}
	return nil
}

// renameArray renames the record behind a committed array, in place of any record of that name.
func (t *Tree) renameArray(array *file, name string) error {
	dir := t.recordOfNpy(array.name)
	if target := t.recordDir(name); target != nil {
		if target.holdsDrafts() {
			return Refuse(syscall.ENOTEMPTY, "%s holds staged files; remove them first", target.path())
		}
		if err := target.remove(); err != nil {
			return err
		}
	}
	if old := t.npy.file(name + suffixNpy); old != nil {
		old.detach()
	}
	delete(t.npy.children, array.name)
	err := t.renameRecord(dir, name)
	array.name, t.npy.children[name+suffixNpy] = name+suffixNpy, array
	return err
}

// moveTo renames a file, and commits what that completes. If the commit is
// refused the rename is undone, since the kernel then keeps the old names.
func (f *file) moveTo(to *folder, name string) error {
	base, wasCommitted := f.base, f.draft == nil
	if err := f.startDraft(seedCopy); err != nil {
		return err
	}
	if f.draft.underSize > 0 {
		return Refuse(syscall.EBUSY, "%s is partly overwritten; write the rest, or remove it", f.path())
	}
	from, oldName, old, before := f.parent, f.name, to.file(name), *f.draft
	delete(from.children, oldName)
	f.parent, f.name, f.base, to.children[name] = to, name, nil, f
	if f.role() != roleScratch {
		f.draft.whole, f.draft.spoiled, f.draft.gaps.zeros = true, "", true
	}
	if err := f.arrived(true); err != nil {
		f.parent, f.name, from.children[oldName] = from, oldName, f
		f.draft.whole, f.draft.spoiled, f.draft.gaps = before.whole, before.spoiled, before.gaps
		if delete(to.children, name); old != nil {
			to.children[name] = old
		}
		if wasCommitted {
			f.settle(base)
		}
		return err
	}
	if old != nil {
		old.detach()
	}
	f.restage()
	from.vacated(oldName)
	to.touch()
	if to.record != nil && name == nameChecksum {
		to.record.checksumMadeUp = false
	}
	return nil
}

// restage moves a draft to where its file now is. If that fails it still serves from where it was.
func (f *file) restage() {
	if f.draft != nil {
		_ = f.tree.report(f.draft.moveTo(f.tree.staging, f.path()))
	}
}
