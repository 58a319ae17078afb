package tree

import (
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
)

// needs returns the unit that a change to the folder's names must lease, and makes the tree remember it.
func (f *folder) needs() []*commit.Unit {
	if f.record != nil {
		f.record.keep()
	}
	return []*commit.Unit{f.unit}
}

// needsOf adds the units of what has a name in the folder, or would have.
func (f *folder) needsOf(name string) []*commit.Unit {
	units := f.needs()
	switch found := f.child(name).(type) {
	case *file:
		units = append(units, found.Needs()...)
	case *folder:
		units = append(units, found.needs()...)
	}
	if f == f.tree.npy {
		units = append(units, f.tree.needsOfArray(name)...)
	}
	return units
}

// changeName runs a change to one name.
func (f *folder) changeName(name string, by Caller, run func(*commit.Change) error) error {
	return f.tree.engine.Change(by, func() []*commit.Unit { return f.needsOf(name) }, run)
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
	err = f.changeName(name, by, func(c *commit.Change) (err error) {
		if err := f.checkNewFile(name); err != nil {
			return err
		}
		// The kernel found no file, but a commit may have put a checksum or an array there.
		if old := f.file(name); old != nil && old.Staged() != nil {
			return syscall.EEXIST
		} else if old != nil {
			old.detach(c)
		}
		made := f.addFile(name, f.inoOfNew(name, flags, by), nil)
		made.apply(ownedBy(by, mode))
		c.Take(made.Unit())
		h, err = made.open(c, flags|os.O_CREATE)
		if err != nil {
			made.detach(c)
			return err
		}
		created = made.node(0)
		f.touch()
		return nil
	})
	return created, h, err
}

// inoOfNew numbers a new file. For a part of a record it also notes the maker: see recordDir.checksumAppeared.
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
	err = f.changeName(name, by, func(*commit.Change) error {
		if err := f.checkName(name); err != nil {
			return err
		}
		switch {
		case f.child(name) != nil:
			return syscall.EEXIST
		case f == t.records:
			made = &t.newRecordDir(name).folder
		case f.record != nil && !strings.HasPrefix(name, "."):
			return Refuse(syscall.EPERM, "%s/%s: a record holds no directories; to replace it with a folder's files, use `cp -rT`", f.Path(), name)
		case f.isScratch() || !strings.HasPrefix(name, "."):
			return Refuse(syscall.EPERM, "%s: directories can be made only in records/", path.Join(f.Path(), name))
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
	return f.changeName(name, Caller{}, func(c *commit.Change) error {
		found := f.file(name)
		switch {
		case f.child(name) == nil:
			return syscall.ENOENT
		case found == nil, f == f.tree.raw && found.Staged() == nil:
			return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
		}
		found.detach(c)
		f.vacated(name)
		return nil
	})
}

// vacated follows the removal of a name. An array that a user has removed must not come back at the next lookup.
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
	needs := func() []*commit.Unit { return f.needsOf(name)[1:] }
	rewrites := func() bool {
		found, isFolder := f.child(name).(*folder)
		return isFolder && found.record != nil && found.record.IsStored() && found.isEmpty()
	}
	return t.takeDetour(by, []nameIn{{f, name}}, rewrites, func() error {
		return t.engine.Change(by, needs, func(c *commit.Change) error {
			found, isFolder := f.child(name).(*folder)
			switch {
			case f.child(name) == nil:
				return syscall.ENOENT
			case !isFolder || found.record == nil && !found.isScratch():
				return Refuse(syscall.EPERM, "%s is made by qiofs, and cannot be removed", name)
			}
			return found.removeIfEmpty(c)
		})
	})
}

func (f *folder) isEmpty() bool { return f.children != nil && len(f.children) == 0 }

func (f *folder) removeIfEmpty(c *commit.Change) error {
	switch {
	case !f.isEmpty():
		return syscall.ENOTEMPTY
	case f.record != nil:
		return f.record.Remove(c)
	}
	f.detach(c)
	return nil
}

// detach takes the folder out of the tree, with the files in it.
func (f *folder) detach(c *commit.Change) {
	for name := range f.children {
		f.file(name).detach(c)
	}
	delete(f.parent.children, f.name)
	f.parent.touch()
	f.parent = nil
}

func (f *folder) Change(to Change, _ Handle) error {
	remember := func() []*commit.Unit { f.needs(); return nil }
	return f.tree.engine.Change(Caller{}, remember, func(*commit.Change) error { f.apply(to); return nil })
}

// Sync on a record directory commits it, if it is changed and complete.
func (f *folder) Sync(_ Handle, by Caller) error {
	if !f.tree.engine.Writable() || f.record == nil {
		return nil
	}
	return f.tree.engine.Change(by, f.needs, func(c *commit.Change) error {
		if f.parent == nil {
			return syscall.ENOENT
		}
		return f.record.Record.Sync(c)
	})
}
