package tree

import (
	"iter"
	"maps"
	"strconv"
	"weak"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// A catalog has the directories of stored records, by their serial numbers.
// It needs no memory for those that nobody has changed.
type catalog struct {
	kept map[int]*recordDir
	// visited has the others, for as long as somebody has their nodes.
	visited map[int]weak.Pointer[recordDir]
	sweepAt int
}

func newCatalog() catalog {
	return catalog{kept: map[int]*recordDir{}, visited: map[int]weak.Pointer[recordDir]{}}
}

// serialOf finds a record that nobody has changed. Such a record is still named after its place at the time of mounting.
func (t *Tree) serialOf(name string) (serial int, found bool) {
	serial, err := strconv.Atoi(name)
	isOriginal := err == nil && 0 <= serial && serial < t.engine.Original
	if !isOriginal || survey.Numbered(serial, t.engine.Original) != name {
		return 0, false
	}
	_, exists := t.engine.Index(serial)
	return serial, exists && t.catalog.kept[serial] == nil
}

// recordDir returns the directory records/NAME, or nil.
func (t *Tree) recordDir(name string) *recordDir {
	if f, isKept := t.records.children[name].(*folder); isKept {
		return f.record
	}
	serial, found := t.serialOf(name)
	if !found {
		return nil
	}
	c := &t.catalog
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
	numbering commit.Numbering
	revision  uint64
	file      *store.File
	release   func()
	view      field.View
	kept      map[int]stored
}

// stored is what a snapshot knows of a record.
type stored struct {
	index  int
	name   string
	id     uint64 // the first of its nodes'
	view   field.View
	isKept bool
}

// snapshot takes the lock. Release the result after use.
func (t *Tree) snapshot() (*snapshot, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.snapshotLocked()
}

func (t *Tree) snapshotLocked() (*snapshot, error) {
	e := t.engine
	release, err := e.File.Hold()
	if err != nil {
		return nil, err
	}
	s := &snapshot{e.Numbering, e.Revision, e.File, release, t.options.View, make(map[int]stored, len(t.catalog.kept))}
	for serial, d := range t.catalog.kept {
		s.kept[serial] = stored{name: d.name, id: d.id, view: d.View, isKept: true}
	}
	return s, nil
}

// all gives the records in file order.
func (s *snapshot) all() iter.Seq[stored] {
	return func(yield func(stored) bool) {
		for serial := range s.numbering.Next {
			r, isKept := s.kept[serial]
			if !isKept {
				r = stored{name: survey.Numbered(serial, s.numbering.Original), id: firstIDOf(serial), view: s.view}
			}
			index, exists := s.numbering.Index(serial)
			if r.index = index; exists && !yield(r) {
				return
			}
		}
	}
}
