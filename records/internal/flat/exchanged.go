package flat

import (
	"context"
	"math"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
)

// exchangedExtents returns another order of the stated extents, if that gives the claimed plaquette
// and the stated order does not. A claim that is merely wrong proves nothing, as a sound file may have one.
// Nearly every file costs one sample. Only one whose samples speak for another order is measured in full.
func (c *configuration) exchangedExtents(stated reading) lattice.Extents {
	if len(c.claims.List) == 0 || c.claims.List[0].Plaquette == nil {
		return nil
	}
	on := func(extents lattice.Extents) measure.Input {
		r := stated
		r.Extents = extents
		in := r.input(c.file, c.data.Offset)
		in.GParity = c.claims.GParity
		return in
	}
	claim := c.claims.List[0].Plaquette
	isNear := func(extents lattice.Extents) bool {
		sample, err := measure.SampleOf(on(extents))
		return err == nil && math.Abs(sample.Plaquette-*claim) < sampleSpread
	}
	stands := func(extents lattice.Extents, want measure.Standing) bool {
		g, err := measure.Links(context.Background(), on(extents))
		return err == nil && measure.Judge(format.Claims{List: []format.Claim{{Plaquette: claim}}}, g).Standing == want
	}
	if isNear(stated.Extents) {
		return nil
	}
	for _, other := range ordersOf(stated.Extents) {
		if isNear(other) && stands(other, measure.Holds) && stands(stated.Extents, measure.Wrong) {
			return other
		}
	}
	return nil
}

// ordersOf returns each order of the extents once.
func ordersOf(extents lattice.Extents) (all []lattice.Extents) {
	if len(extents) == 0 {
		return []lattice.Extents{nil}
	}
	for i, last := range extents {
		if slices.Index(extents, last) == i {
			for _, rest := range ordersOf(slices.Concat(extents[:i], extents[i+1:])) {
				all = append(all, append(rest, last))
			}
		}
	}
	return all
}
