package tree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/store"
)

const suffixJSON = ".json"

// statsDir is stats/. It has a file for each record that holds numbers.
type statsDir struct{ tree *Tree }

func (statsDir) entry(name string) Entry { return Entry{name, inoStats, true} }

func (s statsDir) node(uint64) Node { return s }

func (s statsDir) Stat() (Attributes, error) {
	return NewAttributes(inoStats, ReadOnlyDirMode, s.tree.created), nil
}

func hasStats(name string, r *store.Record) bool {
	return r.Kind != field.Opaque && len(name+suffixJSON) <= maxName
}

func (s statsDir) List() (entries []Entry, err error) {
	now, err := s.tree.snapshot()
	if err != nil {
		return nil, err
	}
	defer now.release()
	for r := range now.all() {
		if hasStats(r.name, now.file.Record(r.index)) {
			entries = append(entries, Entry{Name: r.name + suffixJSON, Ino: inoOf(r.id + slotStats)})
		}
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

func (s statsDir) Lookup(name string, _ Caller) (Node, error) {
	s.tree.mu.Lock()
	defer s.tree.mu.Unlock()
	record, isJSON := strings.CutSuffix(name, suffixJSON)
	if d := s.tree.recordDir(record); isJSON && d != nil {
		if r, err := d.Stored(); err == nil && hasStats(record, r) {
			return statsFile{d}, nil
		}
	}
	return nil, syscall.ENOENT
}

// A statsFile is what `qiofs stats --json` says of a record. It is measured when it is read.
type statsFile struct{ dir *recordDir }

func (s statsFile) fileName() string { return filepath.Base(s.dir.tree.path) }

func (s statsFile) Stat() (Attributes, error) {
	t := s.dir.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	a := NewAttributes(inoOf(s.dir.id+slotStats), ReadOnlyMode, s.dir.written)
	if r, err := s.dir.Stored(); err == nil {
		a.Size = physics.StatsJSONLimit(r, s.fileName())
	}
	return a, nil
}

func (s statsFile) Open() (Reader, error) {
	t, name := s.dir.tree, s.fileName()
	t.mu.Lock()
	defer t.mu.Unlock()
	r, err := s.dir.Stored()
	if err != nil {
		return nil, err
	}
	return openComputed(r, physics.StatsJSONLimit(r, name), &t.errors, func(ctx context.Context) ([]byte, error) {
		key := measuredKey{r.File(), r.File().Changes(), r.Number}
		return measureInTurn(ctx, key, func() ([]byte, error) { return physics.StatsJSON(ctx, r, name) })
	})
}

// A measuredKey is one record in one version of its file.
type measuredKey struct {
	file    *store.File
	changes int64
	record  int
}

type measured struct {
	key  measuredKey
	text []byte
}

// latestMeasured holds the latest result, except while a reader measures. A measurement takes two
// time slices of memory and all cores, so the readers of all trees take turns, and those of one record share.
var latestMeasured = func() chan measured {
	turn := make(chan measured, 1)
	turn <- measured{}
	return turn
}()

func measureInTurn(ctx context.Context, key measuredKey, measure func() ([]byte, error)) ([]byte, error) {
	var latest measured
	select {
	case latest = <-latestMeasured:
		defer func() { latestMeasured <- latest }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if latest.key != key {
		text, err := measure()
		if err != nil {
			return nil, err
		}
		latest = measured{key, text}
	}
	return latest.text, nil
}
