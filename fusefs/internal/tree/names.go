package tree

import (
	"os"
	"slices"
	"syscall"
)

const maxName = 255

// checkNewFile refuses a file where none can be.
func (f *folder) checkNewFile(name string) error {
	_, isFile := f.child(name).(*file)
	switch {
	case len(name) > maxName:
		return syscall.ENAMETOOLONG
	case f.parent == nil && f != f.tree.root:
		return syscall.ENOENT
	case f == f.tree.records:
		return Refuse(syscall.EPERM, "records/%s: records/ holds only directories; make one and put the file in it", name)
	case f.child(name) != nil && !isFile:
		return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be replaced", name)
	}
	return nil
}

func (f *folder) Create(name string, flags int, mode uint32, by Caller) (_ Node, _ Handle, err error) {
	var created *file
	var h *handle
	t := f.tree
	err = t.mutate(func() error {
		if err := f.checkNewFile(name); err != nil {
			return err
		}
		// The kernel found no file, but a commit may have put a checksum or an array there.
		if old := f.file(name); old != nil {
			if old.draft != nil {
				return syscall.EEXIST
			}
			old.detach()
		}
		ino := t.newIno(1)
		if f.record != nil {
			ino, f.record.maker = f.record.inoFor(name), 0
			if flags&os.O_EXCL != 0 && setOf(name) != 0 {
				f.record.maker = by.Thread
			}
		}
		created = f.addFile(name, ino, nil)
		created.Mode = syscall.S_IFREG | mode&0o7777
		created.apply(Change{UID: &by.UID, GID: &by.GID})
		h = created.newHandle(flags, by)
		if err := created.truncate(0, h); err != nil {
			h.forget()
			created.detach()
			return err
		}
		if h.owner = flags&(os.O_TRUNC|os.O_EXCL) != 0; !h.owner {
			created.draft.gaps = gapRule{}
		}
		f.touch()
		return nil
	})
	return created, h, err
}

func (f *folder) Mkdir(name string, mode uint32, by Caller) (_ Node, err error) {
	var made *folder
	err = f.tree.mutate(func() error {
		switch {
		case f != f.tree.records:
			return Refuse(syscall.EPERM, "%s: directories can be made only in records/", name)
		case len(name) > maxName:
			return syscall.ENAMETOOLONG
		case f.child(name) != nil:
			return syscall.EEXIST
		}
		made = &f.tree.newRecordDir(name).folder
		made.Mode = syscall.S_IFDIR | mode&0o7777
		made.apply(Change{UID: &by.UID, GID: &by.GID})
		f.touch()
		return nil
	})
	return made, err
}

// unlink only stages: a record leaves the file at the rmdir.
func (f *folder) Unlink(name string) error {
	return f.tree.mutate(func() error {
		if f.child(name) == nil {
			return syscall.ENOENT
		}
		if f.file(name) == nil {
			return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
		}
		f.file(name).detach()
		f.vacated(name)
		return nil
	})
}

// vacated keeps a name that a user freed from being filled again.
func (f *folder) vacated(name string) {
	if dir := f.tree.recordOfNpy(name); f == f.tree.npy && dir != nil {
		dir.npyRemoved = true
	}
	if f.record != nil && name == nameChecksum {
		f.record.checksumMadeUp = false
	}
	f.touch()
}

func (f *folder) Rmdir(name string) error {
	return f.tree.mutate(func() error {
		switch {
		case f.child(name) == nil:
			return syscall.ENOENT
		case f != f.tree.records:
			return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
		}
		return f.tree.recordDir(name).removeIfEmpty()
	})
}

func (d *recordDir) removeIfEmpty() error {
	if d.populate(); len(d.children) > 0 {
		return syscall.ENOTEMPTY
	}
	return d.remove()
}

// remove takes the directory out of the tree, and its record out of the file.
func (d *recordDir) remove() (err error) {
	if t := d.tree; d.isStored() {
		var tookEffect bool
		if tookEffect, err = t.write(func() error { return t.writer.Remove(d.index) }); !tookEffect {
			return err
		}
		t.stored = slices.Delete(t.stored, d.index, d.index+1)
		for _, later := range t.stored[d.index:] {
			later.index--
		}
		d.index = -1
		d.resetNpy()
	}
	d.detach()
	return err
}

func (d *recordDir) detach() {
	for name := range d.children {
		d.file(name).detach()
	}
	delete(d.tree.records.children, d.name)
	d.tree.records.touch()
	d.parent = nil
}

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

func (f *folder) Change(c Change, _ Handle) error {
	return f.tree.mutate(func() error { f.apply(c); return nil })
}

func (f *file) Change(c Change, through Handle) error {
	h, _ := through.(*handle)
	return f.tree.mutate(func() error {
		if c.Size != nil {
			if err := f.truncate(*c.Size, h); err != nil {
				return err
			}
		}
		f.apply(c)
		return nil
	})
}

// sync on a record directory commits it, if it is changed and complete.
func (f *folder) Sync(Handle, Caller) error {
	if f.tree.writer == nil || f.record == nil {
		return nil
	}
	return f.tree.mutate(func() error { return f.record.commit("", false) })
}

func (f *folder) RemoveDir(name string, _ Caller) error { return f.Rmdir(name) }

func (f *folder) Move(name string, to MutableDirectory, newName string, noReplace bool, _ Caller) error {
	return f.Rename(name, to, newName, noReplace)
}
