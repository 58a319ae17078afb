package records_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func TestTheBasisOfAViewWorksInBothDirections(t *testing.T) {
	t.Parallel()
	path, view := filepath.Join(t.TempDir(), "f"), records.View{Basis: "milc", Layout: "qdp"}
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: lattice.Extents{2, 2, 2, 2}})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	// MILC's two lower spins have the other sign.
	given := []complex64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12i}
	stored := []complex64{1, 2, 3, 4, 5, 6, -7, -8, -9, -10, -11, -12i}
	g := records.Group{Description: records.Description{Shape: []int{4, 3}}, View: view}
	if err := records.Write(w, g, slices.Repeat(given, 16)); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("with no stored basis: %v", err)
	}
	g.Basis = "degrand-rossi"
	err = errors.Join(records.Write(w, g, slices.Repeat(given, 16)),
		records.WriteSites(w, g, records.Serial, func(_ []int, site []complex64) { copy(site, given) }))
	if err != nil {
		t.Fatal(err)
	}
	f, err := records.Open(path, records.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for n := range 2 {
		numbers, err := records.Read[complex64](f.Record(n), records.View{})
		if err != nil || !slices.Equal(numbers, slices.Repeat(stored, 16)) {
			t.Errorf("record %d holds %v: %v", n, numbers, err)
		}
		err = records.ReadSites(f.Record(n), view, records.Serial, func(_ []int, site []complex64) {
			if !slices.Equal(site, given) {
				t.Errorf("record %d gives %v", n, site)
			}
		})
		if err != nil {
			t.Error(err)
		}
	}
}
