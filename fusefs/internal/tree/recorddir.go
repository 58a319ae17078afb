package tree

import (
	"strings"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/records/store"
)

// A record's nodes have consecutive IDs. cp takes a directory's files in the
// order of their inodes, and this one brings the description before the payload.
const (
	slotFirstPart = 1
	slotArray     = slotFirstPart + rule.Parts
	slotStats     = slotArray + 1
	slots         = slotStats + 1
)

func firstIDOf(serial int) uint64 { return idFirstRecord + uint64(serial)*slots }

// A recordDir is a directory under records/. It is the commit.Folder of its commit.Record.
type recordDir struct {
	folder
	*commit.Record
	id      uint64
	used    [slots]bool
	isKept  bool
	written time.Time // of the stored record, by the tree's clock

	array        *file // npy/NAME.npy, until the directory is kept
	arrayRemoved bool
	// A commit puts a checksum beside the other files. cp and mv create files
	// exclusively, and must not trip over it if theirs comes last. So it is hidden
	// from maker, the thread that made the latest file here in that way.
	checksumAppeared bool
	maker            int
}

func (d *recordDir) hides(name string, by Caller) bool {
	isMaker := d.maker != 0 && d.maker == by.Thread
	return isMaker && d.checksumAppeared && name == rule.Checksum.String()
}

func (t *Tree) makeRecordDir(name string, serial int, id uint64) *recordDir {
	d := &recordDir{id: id, written: t.clock.original(serial)}
	d.Record = t.engine.NewRecord(serial, d)
	d.folder = folder{place: t.newPlace(t.records, name, inoOf(id), dirMode), unit: &d.Unit, record: d}
	return d
}

// newRecordDir adds an empty directory to records/.
func (t *Tree) newRecordDir(name string) *recordDir {
	d := t.makeRecordDir(name, commit.NotStored, t.newIDs(slots))
	d.keep()
	d.touch()
	t.records.touch()
	return d
}

// keep makes the tree remember the directory. It comes before any change to it or its files.
func (d *recordDir) keep() {
	if d.isKept {
		return
	}
	t := d.tree
	d.populate()
	d.isKept, t.records.children[d.name] = true, &d.folder
	if d.IsStored() {
		t.catalog.kept[d.Serial] = d
	}
	if d.array != nil {
		t.npy.children[d.array.name], d.array = d.array, nil
	}
}

func (d *recordDir) Replaced(c *commit.Change, parts ...rule.Part) {
	d.tree.catalog.kept[d.Serial], d.written = d, d.tree.clock.tick()
	d.showStored(parts...)
	d.resetArray(c)
}

func (d *recordDir) Removed(c *commit.Change) {
	delete(d.tree.catalog.kept, d.Serial)
	d.resetArray(c)
	d.detach(c)
}

// inoFor gives a slot's number to the first file that asks. No number is used twice.
func (d *recordDir) inoFor(slot int) uint64 {
	if d.used[slot] {
		return inoOf(d.tree.newIDs(1))
	}
	d.used[slot] = true
	return inoOf(d.id + uint64(slot))
}

// part returns one of the four files, or nil.
func (d *recordDir) part(p rule.Part) *file { return d.file(p.String()) }

// populate makes the files when they are first asked for.
func (d *recordDir) populate() {
	if d.children != nil {
		return
	}
	d.children = map[string]child{}
	if d.IsStored() {
		d.showStored(rule.BinX, rule.Checksum, rule.Payload, rule.XML)
	}
}

// showStored makes files show the stored record, unless they are being written.
func (d *recordDir) showStored(parts ...rule.Part) {
	for _, p := range parts {
		switch f := d.part(p); {
		case f == nil:
			f = d.addFile(p.String(), d.inoFor(slotFirstPart+int(p)), d.sourceOf(p))
			f.Modified, f.UID, f.GID = d.written, d.UID, d.GID
			if p == rule.Checksum && d.isKept {
				d.checksumAppeared = true
			}
		case f.Staged() == nil:
			f.show(d.sourceOf(p))
			f.Modified = d.written
		}
	}
}

func (d *recordDir) sourceOf(p rule.Part) source {
	view := d.View
	switch p {
	case rule.BinX:
		return d.text(func(r *store.Record) ([]byte, error) { return r.BinX(view) })
	case rule.Checksum:
		return checksumSource{d, view}
	case rule.Payload:
		return payloadSource{dir: d, view: view}
	default:
		return userXML(d.text((*store.Record).XML))
	}
}

func (d *recordDir) text(of func(*store.Record) ([]byte, error)) generated {
	return func() ([]byte, error) {
		r, err := d.Stored()
		if err != nil {
			return nil, err
		}
		return of(r)
	}
}

// recordNameOf returns the record that a file in npy/ stands for.
func recordNameOf(arrayName string) (string, bool) {
	name, isArray := strings.CutSuffix(arrayName, suffixNpy)
	return name, isArray && name != "" && name != "." && name != ".."
}

func (t *Tree) recordOfArray(arrayName string) *recordDir {
	if name, isArray := recordNameOf(arrayName); isArray {
		return t.recordDir(name)
	}
	return nil
}

// showArray makes npy/NAME.npy, or returns nil if the record has none.
func (d *recordDir) showArray() *file {
	t, name := d.tree, d.name+suffixNpy
	if d.array != nil || !d.IsStored() || d.arrayRemoved || len(name) > maxName {
		return d.array
	}
	f := t.npy.newFile(name, d.inoFor(slotArray), payloadSource{dir: d, view: t.options.View, asArray: true})
	f.Modified = d.written
	if d.isKept {
		t.npy.children[name] = f
	} else {
		d.array, f.owner = f, d
	}
	return f
}

// resetArray makes npy/NAME.npy show the record as it is now, unless somebody is writing it.
func (d *recordDir) resetArray(c *commit.Change) {
	d.arrayRemoved = false
	if f, found := d.tree.npy.children[d.name+suffixNpy].(*file); found {
		f.forget(c)
	}
}

// forget detaches a file that may be outdated, so that it is made anew, unless somebody is writing it.
func (f *file) forget(c *commit.Change) {
	if f.Staged() == nil && !f.Unit().IsBusy() {
		f.detach(c)
	}
}

// needsOfArray returns the unit of the record that an array of that name commits as, if there is one.
func (t *Tree) needsOfArray(name string) []*commit.Unit {
	if d := t.recordOfArray(name); d != nil {
		return d.needs()
	}
	return nil
}

func (f *folder) touch() { f.Modified = time.Now() }
