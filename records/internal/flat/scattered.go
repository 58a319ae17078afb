package flat

import (
	"slices"

	"github.com/qiofs/qiofs/lattice"
)

// scattered is Storage in rank order, over a file that keeps the items of a site,
// such as its links, in an order of its own.
type scattered struct {
	items    lattice.Storage // a position is one item
	extents  lattice.Extents
	itemSize int
	place    placing
}

// A placing returns the position of a site's item. Along any axis, every other
// site must be evenly spaced, except perhaps the last.
type placing func(x, y, z, t, item int) int64

// Fetch cuts a move into runs along one axis, so that the vector kernels do the work.
func (s scattered) Fetch(dst []byte, m lattice.Move) {
	axis, step := 0, m.Step
	for axis < 3 && step%int64(s.extents[axis]) == 0 {
		axis, step = axis+1, step/int64(s.extents[axis])
	}
	var site [4]int
	for done := int64(0); done < m.Count; {
		s.extents.Coords(m.Position+done*m.Step, site[:])
		run := min(m.Count-done, max(1, (int64(s.extents[axis]-1-site[axis])+step-1)/step))
		for lane := range min(2, run) {
			first := site
			first[axis] += int(lane * step)
			second := first
			second[axis] += int(2 * step)
			s.fetchLane(dst[int(done+lane)*m.Pitch:], &first, &second, (run-lane+1)/2, m)
		}
		done += run
	}
}

// fetchLane fills every other site of dst, from count sites that are as far apart as the first two.
func (s *scattered) fetchLane(dst []byte, first, second *[4]int, count int64, m lattice.Move) {
	for from, end := m.Skip, m.Skip+m.Size; from < end; {
		item, skip := from/s.itemSize, from%s.itemSize
		part := lattice.Move{Position: s.place(first[0], first[1], first[2], first[3], item), Step: 1, Count: count, Skip: skip, Size: min(s.itemSize-skip, end-from), Pitch: 2 * m.Pitch}
		if count > 1 {
			part.Step = s.place(second[0], second[1], second[2], second[3], item) - part.Position
		}
		s.items.Fetch(dst[from-m.Skip:], part)
		from += part.Size
	}
}

// zFastestLinks is scattered links that lie with z fastest. It implements measure.ZFastest.
type zFastestLinks struct{ scattered }

func (s zFastestLinks) Exchanged() lattice.Storage {
	exchanged := s.scattered
	exchanged.extents = exchangeXZ(s.extents)
	exchanged.place = func(x, y, z, t, link int) int64 {
		return s.place(z, y, x, t, [4]int{2, 1, 0, 3}[link])
	}
	return exchanged
}

func exchangeXZ(extents lattice.Extents) lattice.Extents {
	extents = slices.Clone(extents)
	extents[0], extents[2] = extents[2], extents[0]
	return extents
}

// scatter makes a reading take the items of its sites from their places.
func (r reading) scatter(itemSize int, place placing) reading {
	extents := r.Extents
	if r.Box.Upper != nil {
		extents = r.Box.Extents()
	}
	r.unit = itemSize
	r.arrange = func(items lattice.Storage) lattice.Storage { return scattered{items, extents, itemSize, place} }
	return r
}

// scatterAlongZ is scatter for whole links that lie with z fastest.
func (r reading) scatterAlongZ(place placing) reading {
	extents, link := r.Extents, r.SiteSize()/4
	r.unit = link
	r.arrange = func(links lattice.Storage) lattice.Storage {
		return zFastestLinks{scattered{links, extents, link, place}}
	}
	return r
}

// zFastest returns a site's number where t is slowest, and then x, y and z.
func zFastest(extents lattice.Extents, x, y, z, t int) int64 {
	return ((int64(t)*int64(extents[0])+int64(x))*int64(extents[1])+int64(y))*int64(extents[2]) + int64(z)
}
