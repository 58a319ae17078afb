package tree

import (
	"slices"
	"strings"
	"time"

	"github.com/qiofs/qiofs/records"
)

// cp takes a directory's files in the order of their inodes. This order brings
// the description before the payload.
var recordFiles = []string{nameBinX, nameChecksum, namePayload, nameXML, suffixNpy}

// A recordDir is a directory under records/.
type recordDir struct {
	folder
	index          int          // of its record in the file, or -1
	view           records.View // of the committed payload, as shown
	writtenHere    bool         // the committed payload came through this mount
	undescribed    bool         // and with no binx.xml or checksum, so its own binx.xml may be still to come
	checksumMadeUp bool         // the checksum file appeared at a commit
	maker          int          // the thread that made its latest file, if it did so exclusively
	npyRemoved     bool
	usedInos       fileSet
	round          round
	failure        string // why the last commit of a complete directory failed
}

// A fileSet has a bit for each of recordFiles.
type fileSet uint8

func setOf(name string) fileSet {
	if i := slices.Index(recordFiles, name); i >= 0 {
		return 1 << i
	}
	return 0
}

func (t *Tree) newRecordDir(name string) *recordDir {
	dir := &recordDir{index: -1}
	dir.folder = folder{place: t.newPlace(t.records, name, t.newIno(uint64(1+len(recordFiles))), dirMode), record: dir}
	dir.Modified = time.Now()
	t.records.children[name] = &dir.folder
	return dir
}

func (t *Tree) recordDir(name string) *recordDir {
	if f, found := t.records.children[name].(*folder); found {
		return f.record
	}
	return nil
}

// recordNameOf returns the record that a file in npy/ stands for.
func recordNameOf(npyName string) (string, bool) {
	name, isNpy := strings.CutSuffix(npyName, suffixNpy)
	return name, isNpy && name != "" && name != "." && name != ".."
}

func (t *Tree) recordOfNpy(npyName string) *recordDir {
	if name, isArray := recordNameOf(npyName); isArray {
		return t.recordDir(name)
	}
	return nil
}

func (d *recordDir) isStored() bool { return d.index >= 0 }

func (d *recordDir) showsNpy() bool {
	return d.isStored() && !d.npyRemoved && len(d.name+suffixNpy) <= maxName
}

func (d *recordDir) stored() *records.Record { return d.tree.file.Records()[d.index] }

// inoFor gives each of recordFiles its own number, once. No number is used twice.
func (d *recordDir) inoFor(name string) uint64 {
	if bit := setOf(name); bit != 0 && d.usedInos&bit == 0 {
		d.usedInos |= bit
		return d.Ino + 1 + uint64(slices.Index(recordFiles, name))
	}
	return d.tree.newIno(1)
}

func (d *recordDir) populate() {
	if d.children == nil {
		if d.children = map[string]Node{}; d.isStored() {
			d.showStored(nameBinX, nameChecksum, namePayload, nameXML)
		}
	}
}

// showStored makes files show the stored record, unless they are being written.
func (d *recordDir) showStored(names ...string) {
	for _, name := range names {
		if f := d.file(name); f == nil {
			f = d.addFile(name, d.inoFor(name), d.storedSource(name))
			f.Modified = d.Modified
			if d.writtenHere {
				f.UID, f.GID = d.UID, d.GID
			}
			d.checksumMadeUp = d.checksumMadeUp || name == nameChecksum && d.writtenHere
		} else if f.draft == nil {
			f.show(d.storedSource(name))
		}
	}
}

func (d *recordDir) storedSource(name string) source {
	switch name {
	case nameBinX:
		return generated(func() ([]byte, error) { return d.stored().BinX(d.view) })
	case nameXML:
		return userXML(func() ([]byte, error) { return d.stored().XML() })
	case namePayload:
		return payloadSource{dir: d, view: d.view}
	}
	if _, isStored := d.stored().Checksum(); !isStored {
		return computedChecksum{d.stored()}
	}
	return generated(func() ([]byte, error) { return d.stored().ChecksumXML() })
}

// resetNpy makes npy/NAME.npy show the record as it is now.
func (d *recordDir) resetNpy() {
	d.npyRemoved = false
	if f, found := d.tree.npy.children[d.name+suffixNpy].(*file); found && f.draft == nil {
		f.detach()
	}
}
