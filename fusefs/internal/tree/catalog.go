package tree

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"weak"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A catalog knows which stored record has which name, with no memory for those
// that nobody has changed. Each record has a serial number, which is its place in
// the file when the tree was opened, or follows those if it was appended.
type catalog struct {
	original, next int   // serials below these were there at first, and have been given out
	removed        []int // sorted; replaced and never altered, so that a snapshot may share it
	kept           map[int]*recordDir
	// visited has the other directories, for as long as somebody has their nodes.
	visited map[int]weak.Pointer[recordDir]
	sweepAt int
}

func newCatalog(count int) catalog {
	return catalog{original: count, next: count, kept: map[int]*recordDir{}, visited: map[int]weak.Pointer[recordDir]{}}
}

func (c *catalog) count() int { return c.next - len(c.removed) }

// index returns a record's place in the file as it is now.
func (c *catalog) index(serial int) int {
	before, _ := slices.BinarySearch(c.removed, serial)
	return serial - before
}

func (c *catalog) append(d *recordDir) {
	d.serial, c.kept[c.next] = c.next, d
	c.next++
}

func (c *catalog) remove(d *recordDir) {
	at, _ := slices.BinarySearch(c.removed, d.serial)
	c.removed = slices.Concat(c.removed[:at], []int{d.serial}, c.removed[at:])
	delete(c.kept, d.serial)
	d.serial = notStored
}

// serialOf finds a record that nobody has changed by the name it had at first.
func (c *catalog) serialOf(name string) (serial int, found bool) {
	serial, err := strconv.Atoi(name)
	if err != nil || serial < 0 || serial >= c.original || survey.Numbered(serial, c.original) != name {
		return 0, false
	}
	_, isRemoved := slices.BinarySearch(c.removed, serial)
	return serial, !isRemoved && c.kept[serial] == nil
}

// recordDir returns the directory records/NAME, or nil.
func (t *Tree) recordDir(name string) *recordDir {
	if f, isKept := t.records.children[name].(*folder); isKept {
		return f.record
	}
	c := &t.catalog
	serial, found := c.serialOf(name)
	if !found {
		return nil
	}
	if d := c.visited[serial].Value(); d != nil {
		return d
	}
	if len(c.visited) >= c.sweepAt {
		maps.DeleteFunc(c.visited, func(_ int, p weak.Pointer[recordDir]) bool { return p.Value() == nil })
		c.sweepAt = 2*len(c.visited) + 1024
	}
	d := t.makeRecordDir(name, serial, firstIDOf(serial))
	c.visited[serial] = weak.Make(d)
	return d
}

// A snapshot is the stored records at one moment. It lets a long listing go without the lock.
type snapshot struct {
	file           *store.File
	release        func()
	view           field.View
	original, next int
	removed        []int
	kept           map[int]stored
}

// stored is what a snapshot knows of a record.
type stored struct {
	index  int
	name   string
	id     uint64 // the first of its nodes'
	view   field.View
	isKept bool
}

// snapshot needs the lock. Release it after use.
func (t *Tree) snapshot() (*snapshot, error) {
	release, err := t.file.Hold()
	if err != nil {
		return nil, err
	}
	c := &t.catalog
	s := &snapshot{t.file, release, t.options.View, c.original, c.next, c.removed, make(map[int]stored, len(c.kept))}
	for serial, d := range c.kept {
		s.kept[serial] = stored{name: d.name, id: d.id, view: d.view, isKept: true}
	}
	return s, nil
}

// all gives the records in file order.
func (s *snapshot) all() iter.Seq[stored] {
	return func(yield func(stored) bool) {
		gone := 0
		for serial := range s.next {
			if gone < len(s.removed) && s.removed[gone] == serial {
				gone++
				continue
			}
			r, isKept := s.kept[serial]
			if !isKept {
				r = stored{name: survey.Numbered(serial, s.original), id: firstIDOf(serial), view: s.view}
			}
			r.index = serial - gone
			if !yield(r) {
				return
			}
		}
	}
}
