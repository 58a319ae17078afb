package qio

import (
	"bytes"
	"testing"

	"github.com/qiofs/qiofs/lattice"
)

func TestEvenSitesAreUnpacked(t *testing.T) {
	extents, at := lattice.Extents{6, 2, 3, 8}, make([]int, 4)
	packed, want := make([]byte, extents.Volume()/2), []byte{}
	for rank := range extents.Volume() {
		extents.Coords(rank, at)
		if (at[0]+at[1]+at[2]+at[3])%2 == 1 {
			continue
		}
		if at[3] >= 4 {
			at[0], at[3] = (at[0]+1)%6, at[3]-4
		}
		packed[extents.Rank(at)] = byte(len(want))
		want = append(want, byte(len(want)))
	}
	sites := evenSites{lattice.Contiguous{Data: packed, SiteSize: 1}, extents}
	for _, step := range []int64{1, 2, 5} {
		for first := range int64(4) {
			var expected []byte
			for position := first; position < int64(len(want)); position += step {
				expected = append(expected, want[position])
			}
			got := make([]byte, len(expected))
			sites.Fetch(got, lattice.Move{Position: first, Step: step, Count: int64(len(got)), Size: 1, Pitch: 1})
			if !bytes.Equal(got, expected) {
				t.Errorf("from %d in steps of %d: got %v", first, step, got)
			}
		}
	}
}
