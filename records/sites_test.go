package records

import (
	"io"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/lattice"
)

func TestParallelEqualsSerialAndQIO(t *testing.T) {
	extents, view := lattice.Extents{4, 6, 2, 8}, View{Order: lattice.EvenOdd, Grid: lattice.Extents{1, 2, 1, 2}}
	word := func(coords []int, k int) float64 { return float64(extents.Rank(coords)) + float64(k)/512 }
	var paths []string
	for _, access := range []Access{Serial, Parallel} {
		paths = append(paths, tempPath(t))
		w := writer(t, paths[access], WriteOptions{Extents: extents})
		check(t, WriteSites(w, Group{Description: Description{Shape: []int{72}, Date: fixedDate}, View: view}, access, func(coords []int, site []float64) {
			for k := range site {
				site[k] = word(coords, k)
			}
		}))
		r := w.File().all()[0]
		check(t, ReadSites(r, view, access, func(coords []int, site []float64) {
			if site[71] != word(coords, 71) {
				t.Errorf("the site %v holds %v", coords, site)
			}
		}))
		var sum lattice.Checksum
		for node := range 4 {
			sites := must(ReadNode[float64](r, view, node))
			_, err := sites.Close()
			wantError(t, err, ErrInvalid, "remain")
			for _, ok := sites.Next(); ok; _, ok = sites.Next() {
				check(t, sites.Get(make([]float64, 72)))
			}
			sum = sum.Combine(must(sites.Close()))
		}
		if stored := r.record.Checksum; sum != stored || sum.String() != "ea04df16 966a7778" {
			t.Errorf("the streams give %s and the file %s", sum, stored)
		}
	}
	wantSameBytes(t, paths[0], paths[1])
}

func TestArraysOfFieldsAreInterleaved(t *testing.T) {
	w := writer(t, tempPath(t), WriteOptions{Extents: lattice.Extents{3}})
	fields := [][]float32{{1, 2, 3}, {4, 5, 6}}
	check(t, WriteFields(w, Group{}, fields))
	r := w.File().all()[0]
	if got := must(Read[float32](r, View{})); !slices.Equal(got, []float32{1, 4, 2, 5, 3, 6}) {
		t.Errorf("stored as %v", got)
	}
	if got := must(ReadFields[float32](r, View{})); !slices.EqualFunc(got, fields, slices.Equal) {
		t.Errorf("read as %v", got)
	}
	unfinished := must(BeginRecord[float32](w, Group{}))
	defer unfinished.Discard()
	wantError(t, unfinished.Commit(), ErrInvalid, "node 0")
}

func TestReaderPeeksSkipsAndSeeks(t *testing.T) {
	r := open(t, create(t, small, Packaging{}, mixedGroups()...), Options{}).NewReader()
	visited := []int{must(r.Peek()).Number, must(r.Next()).Number}
	check(t, r.Skip(2))
	visited = append(visited, must(r.Next()).Number)
	_, err := r.Next()
	wantError(t, err, io.EOF)
	check(t, r.SeekRecord(1))
	wantError(t, r.Skip(-2), ErrInvalid)
	if visited = append(visited, must(r.Peek()).Number); !slices.Equal(visited, []int{0, 0, 3, 1}) {
		t.Errorf("visited %v", visited)
	}
}
