package fusefs

import (
	"os"
	"slices"
	"syscall"
	"time"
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
		return refuse(syscall.EPERM, "records/%s: records/ holds only directories; make one and put the file in it", name)
	case f.child(name) != nil && !isFile:
		return refuse(syscall.EPERM, "%s is made by qiofs, and cannot be replaced", name)
	}
	return nil
}

func (f *folder) create(name string, flags int, mode uint32, by caller, owner change) (created *file, h *handle, err error) {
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
			ino = f.record.inoFor(name)
		}
		created = f.addFile(name, ino, nil)
		created.mode = syscall.S_IFREG | mode&0o7777
		created.apply(owner)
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

func (f *folder) mkdir(name string, mode uint32, owner change) (made *folder, err error) {
	err = f.tree.mutate(func() error {
		switch {
		case f != f.tree.records:
			return refuse(syscall.EPERM, "%s: directories can be made only in records/", name)
		case len(name) > maxName:
			return syscall.ENAMETOOLONG
		case f.child(name) != nil:
			return syscall.EEXIST
		}
		made = &f.tree.newRecordDir(name).folder
		made.mode = syscall.S_IFDIR | mode&0o7777
		made.apply(owner)
		f.touch()
		return nil
	})
	return made, err
}

// unlink only stages: a record leaves the file at the rmdir.
func (f *folder) unlink(name string) error {
	return f.tree.mutate(func() error {
		if f.child(name) == nil {
			return syscall.ENOENT
		}
		if f.file(name) == nil {
			return refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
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

func (f *folder) rmdir(name string) error {
	return f.tree.mutate(func() error {
		switch {
		case f.child(name) == nil:
			return syscall.ENOENT
		case f != f.tree.records:
			return refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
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

// A change is the attributes that a setattr gives.
type change struct {
	size           *int64
	mode, uid, gid *uint32
	modified       *time.Time
}

// apply keeps modes, owners and times in memory until unmount: the file has no place for them.
func (p *place) apply(c change) {
	if c.mode != nil {
		p.mode = p.mode&syscall.S_IFMT | *c.mode&0o7777
	}
	if c.uid != nil {
		p.uid = *c.uid
	}
	if c.gid != nil {
		p.gid = *c.gid
	}
	if c.modified != nil {
		p.modified = *c.modified
	}
}

func (f *folder) setattr(c change, _ *handle) error {
	return f.tree.mutate(func() error { f.apply(c); return nil })
}

func (f *file) setattr(c change, h *handle) error {
	return f.tree.mutate(func() error {
		if c.size != nil {
			if err := f.truncate(*c.size, h); err != nil {
				return err
			}
		}
		f.apply(c)
		return nil
	})
}

// sync on a record directory commits it, if it is changed and complete.
func (f *folder) sync(*handle, caller) error {
	if f.tree.writer == nil || f.record == nil {
		return nil
	}
	return f.tree.mutate(func() error { return f.record.commit("", false) })
}
