package scatter

import (
	"cmp"
	"iter"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// A slab is a box of sites that follow each other in every pass over a node.
type slab struct {
	box lattice.Box
	// By parity: the slab's sites, and those of the node that come before it.
	// If the view mixes the parities, all count as even.
	sites, before [2]int64
}

// A span is a range of bytes.
type span struct{ offset, length int64 }

// slabs cuts a block along the view's slowest axes.
func (p *Plan) slabs(block lattice.Box) iter.Seq[slab] {
	size := p.limits.slab
	if p.axes[0] == 0 { // otherwise only a thick slab has long rows in the file
		size = min(size, p.limits.segment*int64(p.passes()))
	}
	// Faster axes are taken whole, this one in steps, and slower ones a site at a time.
	extents, room := block.Extents(), max(1, size/p.siteSize())
	steps := make([]int, len(extents))
	for _, d := range p.axes {
		steps[d] = int(min(int64(extents[d]), room))
		room = max(1, room/int64(extents[d]))
	}
	return func(yield func(slab) bool) {
		var before [2]int64
		for corner := slices.Clone(block.Lower); ; {
			box := lattice.Box{Lower: slices.Clone(corner), Upper: make([]int, len(corner))}
			for d := range corner {
				box.Upper[d] = min(corner[d]+steps[d]-1, block.Upper[d])
			}
			s := slab{box, p.countSites(box), before}
			if !yield(s) || !p.advance(corner, steps, block) {
				return
			}
			before[0], before[1] = before[0]+s.sites[0], before[1]+s.sites[1]
		}
	}
}

// advance moves a corner on to the next slab's, and reports false after the last.
func (p *Plan) advance(corner, steps []int, block lattice.Box) bool {
	for _, d := range p.axes {
		corner[d] += steps[d]
		if corner[d] <= block.Upper[d] {
			return true
		}
		corner[d] = block.Lower[d]
	}
	return false
}

// countSites gives a box of odd volume one more site of its corner's parity.
func (p *Plan) countSites(box lattice.Box) (sites [2]int64) {
	volume := box.Extents().Volume()
	if p.parities == 1 {
		return [2]int64{volume, 0}
	}
	first := cornerParity(box)
	sites[first], sites[1-first] = (volume+1)/2, volume/2
	return sites
}

func cornerParity(box lattice.Box) (parity int) {
	for _, x := range box.Lower {
		parity ^= x & 1
	}
	return parity
}

func (p *Plan) size(s slab) int64 { return (s.sites[0] + s.sites[1]) * p.siteSize() }

// A segment is what one pass brings of a slab.
type segment struct {
	inNode, inSlab int64 // its offset in the node's stream, and in the slab's buffer
	length         int64
}

// segment lays a slab's buffer out as the view would a node that has just the slab's sites.
func (p *Plan) segment(s slab, block lattice.Box, pass int) segment {
	item, parity := int64(pass/p.parities), pass%p.parities
	inNode := item*p.layout.NodeSites() + s.before[parity]
	inSlab := item * (s.sites[0] + s.sites[1])
	if parity == 1 {
		inNode, inSlab = inNode+p.countSites(block)[0], inSlab+s.sites[0]
	}
	itemSize := p.siteSize() / int64(p.items)
	return segment{inNode * itemSize, inSlab * itemSize, s.sites[parity] * itemSize}
}

func (g segment) of(buffer []byte) []byte { return buffer[g.inSlab:][:g.length] }

// places says where the sites of a box are stored.
type places struct {
	box   *lattice.Layout  // the sites in rank order
	sites lattice.Sequence // and in stored order
	spans []span           // their bytes in the payload, in that order
}

func (p *Plan) placesOf(box lattice.Box, position func(rank int64) int64) (places, error) {
	layout, err := lattice.NewBoxLayout(p.description.Extents, box)
	if err != nil {
		return places{}, err
	}
	at := places{box: layout, sites: layout}
	if position != nil {
		p.placeByList(&at, position)
		return at, nil
	}
	// The stored sites are those of the record's box, in which each row of this box lies together.
	whole, row := field.BoxOf(p.description), int64(box.Extents()[0])
	wholeExtents, extents := whole.Extents(), box.Extents()
	coords := make([]int, len(extents))
	for first := int64(0); first < layout.Sites(); first += row {
		extents.Coords(first, coords)
		for d := range coords {
			coords[d] += box.Lower[d] - whole.Lower[d]
		}
		at.add(wholeExtents.Rank(coords)*p.siteSize(), row*p.siteSize())
	}
	return at, nil
}

func (p *Plan) placeByList(at *places, position func(rank int64) int64) {
	type site struct{ position, rank int64 }
	sites := make([]site, 0, at.box.Sites())
	for rank := range at.box.Ranks() {
		sites = append(sites, site{position(rank), rank})
	}
	slices.SortFunc(sites, func(a, b site) int { return cmp.Compare(a.position, b.position) })
	ranks := make(lattice.SiteList, len(sites))
	for i, s := range sites {
		ranks[i] = s.rank
		at.add(s.position*p.siteSize(), p.siteSize())
	}
	at.sites = ranks
}

func (at *places) add(offset, length int64) {
	if last := len(at.spans) - 1; last >= 0 && at.spans[last].offset+at.spans[last].length == offset {
		at.spans[last].length += length
		return
	}
	at.spans = append(at.spans, span{offset, length})
}

// transfer takes the spans as one run of bytes, and reads or writes data there, from the byte start on.
func (at *places) transfer(data []byte, start int64, move func(p []byte, offset int64) (int, error)) error {
	for _, s := range at.spans {
		if len(data) == 0 {
			break
		}
		if start >= s.length {
			start -= s.length
			continue
		}
		n := min(s.length-start, int64(len(data)))
		if _, err := move(data[:n], s.offset+start); err != nil {
			return err
		}
		data, start = data[n:], 0
	}
	return nil
}
