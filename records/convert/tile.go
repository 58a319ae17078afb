package convert

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

// tile repeats each field, to start a larger lattice from a thermalised small one.
func tile(_ context.Context, b *Batch) error {
	times := b.options.Tile
	if times == nil {
		return nil
	}
	if len(times) != len(b.extents) || times.Validate() != nil {
		return BadOptionsf("%v: expected a count of at least 1 for each of the lattice's %d dimensions, found %s", advice.OptionTile, len(b.extents), times)
	}
	small, large := b.extents, slices.Clone(b.extents)
	for d := range large {
		large[d] *= times[d]
	}
	if err := large.Validate(); err != nil {
		return BadOptionsf("%v %s: %w", advice.OptionTile, times, err)
	}
	return b.resize(advice.OptionTile, large, func(s field.Source) (_ field.Source, err error) {
		if s.Kind != field.Field {
			return s, errs.Invalidf("%v is only for whole fields, and this is a %s record", advice.OptionTile, s.Kind)
		}
		s.Extents, s.Storage = large, tiled{s.Storage, small, large}
		s.Description, err = field.Completed(s.Description, large)
		return s, err
	})
}

// tiled is Storage for a large lattice, each of whose sites is one of a small lattice.
type tiled struct {
	inner        lattice.Storage
	small, large lattice.Extents
}

func (t tiled) Fetch(dst []byte, m lattice.Move) {
	site := make([]int, len(t.large))
	for offset, row := range m.Runs(int64(t.small[0])) {
		t.large.Coords(row.Position, site)
		for d := range site {
			site[d] %= t.small[d]
		}
		row.Position = t.small.Rank(site)
		t.inner.Fetch(dst[offset:], row)
	}
}
