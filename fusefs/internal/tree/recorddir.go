package tree

import (
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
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

const notStored = -1

func firstIDOf(serial int) uint64 { return idFirstRecord + uint64(serial)*slots }

// A recordDir is a directory under records/.
type recordDir struct {
	folder
	serial int // in the catalog, or notStored
	id     uint64
	used   [slots]bool
	isKept bool
	view   field.View        // in which the committed payload is shown
	sum    *lattice.Checksum // of that, once it is known

	array        *file // npy/NAME.npy, until the directory is kept
	arrayRemoved bool
	// A commit puts a checksum beside the other files. cp and mv create files
	// exclusively, and must not trip over it if theirs comes last. So it is hidden
	// from maker, the thread that made the latest file here in that way.
	checksumAppeared bool
	maker            int
}

func (t *Tree) makeRecordDir(name string, serial int, id uint64) *recordDir {
	d := &recordDir{serial: serial, id: id, view: t.options.View}
	d.folder = folder{place: t.newPlace(t.records, name, inoOf(id), dirMode), record: d}
	d.unit = newUnit(rule.Record, d.isStored())
	d.unit.record = d
	return d
}

// newRecordDir adds an empty directory to records/.
func (t *Tree) newRecordDir(name string) *recordDir {
	d := t.makeRecordDir(name, notStored, t.newIDs(slots))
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
	if d.isStored() {
		t.catalog.kept[d.serial] = d
	}
	if d.array != nil {
		t.npy.children[d.array.name], d.array = d.array, nil
	}
}

func (d *recordDir) isStored() bool { return d.serial != notStored }

// stored returns the directory's record, in the file as it is now.
func (d *recordDir) stored() (*store.Record, error) {
	if !d.isStored() {
		return nil, syscall.ENOENT
	}
	return d.tree.file.Record(d.tree.catalog.index(d.serial)), nil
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
	if d.isStored() {
		d.showStored(rule.BinX, rule.Checksum, rule.Payload, rule.XML)
	}
}

// showStored makes files show the stored record, unless they are being written.
func (d *recordDir) showStored(parts ...rule.Part) {
	for _, p := range parts {
		switch f := d.part(p); {
		case f == nil:
			f = d.addFile(p.String(), d.inoFor(slotFirstPart+int(p)), d.sourceOf(p))
			f.Modified, f.UID, f.GID = d.Modified, d.UID, d.GID
			d.checksumAppeared = d.checksumAppeared || p == rule.Checksum && d.isKept
		case f.staged == nil:
			f.show(d.sourceOf(p))
		}
	}
}

func (d *recordDir) sourceOf(p rule.Part) source {
	view := d.view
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
		r, err := d.stored()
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
	if d.array != nil || !d.isStored() || d.arrayRemoved || len(name) > maxName {
		return d.array
	}
	f := t.npy.newFile(name, d.inoFor(slotArray), payloadSource{dir: d, view: t.options.View, asArray: true})
	if d.isKept {
		t.npy.children[name] = f
	} else {
		d.array, f.owner = f, d
	}
	return f
}

// resetArray makes npy/NAME.npy show the record as it is now, unless somebody is writing it.
func (d *recordDir) resetArray() {
	d.arrayRemoved = false
	if f, found := d.tree.npy.children[d.name+suffixNpy].(*file); found && f.staged == nil && !f.unit.isBusy() {
		f.detach()
	}
}

func (f *folder) touch() { f.Modified = time.Now() }
