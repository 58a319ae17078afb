package records

import (
	"context"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

var layoutExtents, layoutGrid = lattice.Extents{4, 6, 2, 8}, lattice.Extents{2, 3, 1, 2}

// linkNumber is exact in 32 bits, and tells the site, the direction and the place in the link.
func linkNumber(coords []int, mu, k int) complex128 {
	return complex(float64(layoutExtents.Rank(coords)), float64(10*mu+k))
}

func numberedGauge(t *testing.T) (*Writer, *Record) {
	w := writer(t, tempPath(t), WriteOptions{Extents: layoutExtents})
	check(t, WriteSites(w, Group{Description: Description{Shape: []int{4, 3, 3}}}, Serial, func(coords []int, site []complex128) {
		for i := range site {
			site[i] = linkNumber(coords, i/9, i%9)
		}
	}))
	return w, w.File().Record(0)
}

func TestSitesComeWholeInEveryLayout(t *testing.T) {
	_, r := numberedGauge(t)
	for layout, directions := range map[string][]int{"milc": {0, 1, 2, 3}, "quda": {0, 1, 2, 3}, "tmlqcd": {3, 0, 1, 2}} {
		view := View{Layout: layout, Grid: layoutGrid, Float: 32}
		var sum lattice.Checksum
		for node := range int(layoutGrid.Volume()) {
			sites, site := must(ReadNode[complex64](r, view, node)), make([]complex64, 36)
			for coords, ok := sites.Next(); ok; coords, ok = sites.Next() {
				check(t, sites.Get(site))
				for i, got := range site {
					if complex128(got) != linkNumber(coords, directions[i/9], i%9) {
						t.Fatalf("%s: number %d of the site %v is %v", layout, i, coords, got)
					}
				}
			}
			sum = sum.Combine(must(sites.Close()))
		}
		if want := must(r.record.ChecksumIn(context.Background(), field.View(view))); sum != want {
			t.Errorf("%s: the nodes' shares give %s, not %s", layout, sum, want)
		}
	}
	_, err := Read[complex128](r, View{Float: 32})
	wantError(t, err, ErrInvalid, "complex64")
}

func TestTypedSlicesGoBothWaysInEveryLayout(t *testing.T) {
	w, r := numberedGauge(t)
	want := r.record.Checksum
	for _, layout := range []string{"milc", "qdp", "quda", "tmlqcd"} {
		view := View{Layout: layout, Grid: layoutGrid}
		r = w.File().Record(0)
		whole, fields := must(Read[complex128](r, view)), must(ReadFields[complex128](r, view))
		check(t, Write(w, Group{Description: Description{Shape: []int{4, 3, 3}}, View: view}, whole))
		check(t, WriteFields(w, Group{Description: Description{Shape: []int{3, 3}}, View: view}, fields))
		for n := w.File().NumRecords() - 2; n < w.File().NumRecords(); n++ {
			if got := w.File().Record(n).record.Checksum; got != want {
				t.Errorf("%s: record %d has the checksum %s, not %s", layout, n, got, want)
			}
		}
	}
	// On one node, QDP++'s memory is its four fields end to end.
	r, view := w.File().Record(0), View{Layout: "qdp"}
	if !slices.Equal(must(Read[complex128](r, view)), slices.Concat(must(ReadFields[complex128](r, view))...)) {
		t.Error("the directions are not outermost")
	}
}

func TestThreeVectorsAreNotAMatrix(t *testing.T) {
	w := writer(t, tempPath(t), WriteOptions{Extents: lattice.Extents{1}})
	vectors := [][]complex64{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}
	check(t, WriteFields(w, Group{Description: Description{Shape: []int{3}}}, vectors))
	r := w.File().Record(0)
	if got := must(ReadFields[complex64](r, View{})); r.Datatype != "USQCD_F3_ColorVector" || !slices.EqualFunc(got, vectors, slices.Equal) {
		t.Errorf("got %v of %s", got, r.Datatype)
	}
}
