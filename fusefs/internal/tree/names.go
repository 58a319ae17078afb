package tree

import (
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

// needs returns the unit that a change to the folder's names must lease, and makes the tree remember it.
func (f *folder) needs() []*unit {
	if f.record != nil {
		f.record.keep()
	}
	return []*unit{&f.unit}
}

// needsOf adds the units of what has a name in the folder, or would have.
func (f *folder) needsOf(name string) []*unit {
	units := f.needs()
	switch found := f.child(name).(type) {
	case *file:
		units = append(units, found.needs()...)
	case *folder:
		units = append(units, found.needs()...)
	}
	if f == f.tree.npy {
		units = append(units, f.tree.needsOfArray(name)...)
	}
	return units
}

// changeName is Tree.change for one name.
func (f *folder) changeName(name string, run func() error) error {
	return f.tree.change(func() []*unit { return f.needsOf(name) }, run)
}

// checkName refuses a new name where none can be.
func (f *folder) checkName(name string) error {
	switch {
	case len(name) > maxName:
		return syscall.ENAMETOOLONG
	case f.parent == nil && f != f.tree.root:
		return syscall.ENOENT
	}
	return nil
}

// checkNewFile refuses a file where none can be.
func (f *folder) checkNewFile(name string) error {
	if raw, isRaw := f.child(name).(*rawFile); isRaw {
		return raw.makeWritable()
	}
	switch {
	case f == f.tree.records:
		return Refuse(syscall.EPERM, "records/%s: records/ holds only directories; make one and put the file in it", name)
	case f.child(name) != nil && f.file(name) == nil:
		return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be replaced", name)
	}
	return f.checkName(name)
}

func ownedBy(by Caller, mode uint32) Change { return Change{Mode: &mode, UID: &by.UID, GID: &by.GID} }

func (f *folder) Create(name string, flags int, mode uint32, by Caller) (created Node, h Handle, err error) {
	err = f.changeName(name, func() (err error) {
		if err := f.checkNewFile(name); err != nil {
			return err
		}
		// The kernel found no file, but a commit may have put a checksum or an array there.
		if old := f.file(name); old != nil && old.staged != nil {
			return syscall.EEXIST
		} else if old != nil {
			old.detach()
		}
		made := f.addFile(name, f.inoOfNew(name, flags, by), nil)
		made.apply(ownedBy(by, mode))
		f.unit.lease.take(made.unit)
		h, err = made.open(flags|os.O_CREATE, by)
		if err != nil {
			made.detach()
			return err
		}
		made.noteWritten()
		created = made.node(0)
		f.touch()
		return nil
	})
	return created, h, err
}

func (f *folder) inoOfNew(name string, flags int, by Caller) uint64 {
	part, isPart := rule.PartNamed(name)
	d := f.record
	if d == nil || !isPart {
		return inoOf(f.tree.newIDs(1))
	}
	d.maker = 0
	if flags&os.O_EXCL != 0 {
		d.maker = by.Thread
	}
	return d.inoFor(slotFirstPart + int(part))
}

// Mkdir makes a record's directory. Elsewhere it makes only hidden ones, for
// scratch files: rsync --delay-updates gathers files in one before it renames them.
func (f *folder) Mkdir(name string, mode uint32, by Caller) (_ Node, err error) {
	t := f.tree
	var made *folder
	err = f.changeName(name, func() error {
		if err := f.checkName(name); err != nil {
			return err
		}
		switch {
		case f.child(name) != nil:
			return syscall.EEXIST
		case f == t.records:
			made = &t.newRecordDir(name).folder
		case f.record != nil && !strings.HasPrefix(name, "."):
			return Refuse(syscall.EPERM, "%s/%s: a record holds no directories; to replace it with a folder's files, use `cp -rT`", f.path(), name)
		case f.isScratch() || !strings.HasPrefix(name, "."):
			return Refuse(syscall.EPERM, "%s: directories can be made only in records/", path.Join(f.path(), name))
		default:
			made = t.newFolder(f, name, inoOf(t.newIDs(1)))
		}
		made.apply(ownedBy(by, mode))
		made.touch()
		f.touch()
		return nil
	})
	return made, err
}

func (f *folder) isScratch() bool { return f.record == nil && strings.HasPrefix(f.name, ".") }

// Unlink only stages: a record leaves the file at the rmdir.
func (f *folder) Unlink(name string) error {
	return f.changeName(name, func() error {
		found := f.file(name)
		switch {
		case f.child(name) == nil:
			return syscall.ENOENT
		case found == nil, f == f.tree.raw && found.staged == nil:
			return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
		}
		found.detach()
		f.vacated(name)
		return nil
	})
}

// vacated keeps a name that a user freed from being filled again.
func (f *folder) vacated(name string) {
	if d := f.tree.recordOfArray(name); f == f.tree.npy && d != nil {
		d.arrayRemoved = true
	}
	if f.record != nil && name == rule.Checksum.String() {
		f.record.checksumAppeared = false
	}
	f.touch()
}

func (f *folder) RemoveDir(name string, by Caller) error {
	t := f.tree
	// It leases only the directory that goes, so that others can be made and removed meanwhile.
	needs := func() []*unit { return f.needsOf(name)[1:] }
	rewrites := func() bool {
		found, isFolder := f.child(name).(*folder)
		return isFolder && found.record != nil && found.record.isStored() && found.isEmpty()
	}
	return t.takeDetour(by, []nameIn{{f, name}}, rewrites, func() error {
		return t.change(needs, func() error {
			found, isFolder := f.child(name).(*folder)
			switch {
			case f.child(name) == nil:
				return syscall.ENOENT
			case !isFolder || found.record == nil && !found.isScratch():
				return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
			}
			return found.removeIfEmpty()
		})
	})
}

func (f *folder) isEmpty() bool { return f.children != nil && len(f.children) == 0 }

func (f *folder) removeIfEmpty() error {
	switch {
	case !f.isEmpty():
		return syscall.ENOTEMPTY
	case f.record != nil:
		return f.record.remove()
	}
	f.detach()
	return nil
}

// detach takes the folder out of the tree, with the files in it.
func (f *folder) detach() {
	for name := range f.children {
		f.file(name).detach()
	}
	delete(f.parent.children, f.name)
	f.parent.touch()
	f.parent = nil
}

func (f *folder) Change(c Change, _ Handle) error {
	return f.tree.change(func() []*unit { f.needs(); return nil }, func() error { f.apply(c); return nil })
}
