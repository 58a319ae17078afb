package scatter

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
)

// ReadBack returns the checksum of the sites of a box, as the file now has them.
// For a record with no sites, the box does not matter.
func (p *Plan) ReadBack(ctx context.Context, box lattice.Box, from Target) (lattice.Checksum, error) {
	crew := p.newCrew(ctx)
	if p.isOneSite() {
		return crew.finish(p.readPieces(crew, from))
	}
	// Slabs in rank order make the longest reads, whatever the view.
	ranked := *p
	ranked.axes, ranked.items, ranked.parities = make([]int, len(p.axes)), 1, 1
	for d := range ranked.axes {
		ranked.axes[d] = d
	}
	return crew.finish(ranked.readSlabs(crew, box, from))
}

func (p *Plan) readSlabs(crew *crew, box lattice.Box, from Target) error {
	for s := range p.slabs(box) {
		if err := crew.do(loadNothing, func(b *buffers) (none lattice.Checksum, err error) {
			at, err := p.placesOf(s.box, from.Position)
			if err != nil {
				return none, err
			}
			b.out = sized(b.out, p.size(s))
			if err := at.transfer(b.out, 0, from.Payload.ReadAt); err != nil {
				return none, err
			}
			return lattice.Sum(at.sites, int(p.siteSize()), b.out, 0), nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) readPieces(crew *crew, from Target) error {
	for piece := range p.pieces() {
		if err := crew.do(loadNothing, func(b *buffers) (none lattice.Checksum, err error) {
			b.out = sized(b.out, piece.length)
			if _, err := from.Payload.ReadAt(b.out, piece.offset); err != nil {
				return none, err
			}
			return lattice.Sum(p.layout, int(p.siteSize()), b.out, piece.offset), nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func loadNothing(*buffers) error { return nil }
