package survey

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/records/chain"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/store"
)

// A configuration is what a Tally keeps of each file.
type configuration struct {
	path    string
	stated  *int64 // the number in its header
	extents string
	fields  []gaugeField
	chain.Place
}

type gaugeField struct {
	record int
	*physics.GaugeStats
}

// Place returns the place of a file of the run.
func (t Tally) Place(path string) chain.Place { return t.places[path] }

func (t *Tally) number() {
	paths := make([]string, len(t.configurations))
	for i, c := range t.configurations {
		paths[i] = c.path
	}
	t.places = map[string]chain.Place{}
	for i, place := range store.Places(paths) {
		c := &t.configurations[i]
		c.Place = place.Given(c.stated)
		t.places[c.path] = c.Place
	}
}

// groupBy keeps the order in which each group first appears. It leaves out the things whose key is "".
func groupBy[T any](things []T, key func(T) string) (groups [][]T) {
	at := map[string]int{}
	for _, thing := range things {
		k := key(thing)
		if k == "" {
			continue
		}
		if _, known := at[k]; !known {
			at[k], groups = len(groups), append(groups, nil)
		}
		groups[at[k]] = append(groups[at[k]], thing)
	}
	return groups
}

func (c configuration) directory() string { return filepath.Dir(c.Chain) }

// Plaquettes returns each chain that has two configurations or more. It takes the first gauge
// field of a file, one file of each number, and only the files with the chain's usual extents.
func (t Tally) Plaquettes() (all []chain.Series) {
	measured := slices.DeleteFunc(slices.Clone(t.configurations), func(c configuration) bool { return len(c.fields) == 0 })
	for _, run := range groupBy(measured, chainOf) {
		run = byExtents(run)[0]
		slices.SortStableFunc(run, func(a, b configuration) int { return cmp.Compare(*a.Number, *b.Number) })
		s := chain.Series{Chain: run[0].Chain}
		for _, c := range slices.CompactFunc(run, func(a, b configuration) bool { return *a.Number == *b.Number }) {
			s.Numbers, s.Values = append(s.Numbers, *c.Number), append(s.Values, c.fields[0].Plaquette)
		}
		if len(s.Values) > 1 {
			all = append(all, s)
		}
	}
	return all
}
