package lattice

import (
	"fmt"
	"iter"
	"slices"
)

// Arrangement is the independent choices that make a Layout. The zero
// Arrangement is rank order on one node.
type Arrangement struct {
	Grid  Extents   // the nodes in each direction; nil means one node
	Nodes AxisOrder // how the nodes are numbered
	Order Order     // whether a node's even sites come first
	Sites AxisOrder // how a node's sites, or those of one parity, follow each other
}

// Layout lists the sites of a lattice: node 0's in the given order, then node
// 1's, and so on. A site's place in that list is its position. A Layout never
// changes, so goroutines may share one.
type Layout struct {
	extents, grid, local Extents
	origin               [maxDimensions]int // the lowest site that the layout holds
	order                Order
	shift                int64 // 1 if the site of rank 0 counts as odd

	siteAxes, nodeAxes []int // fastest first
	// What one step along each dimension adds to a site's rank, to its index
	// in a block whose parities are mixed, and to a node's number.
	rankStride, siteStride, nodeStride [maxDimensions]int64

	nodeSites int64
	span      int64 // sites that follow each other in a block, a regular step apart in rank
	plain     bool  // position equals rank
}

// NewLayout cuts a lattice into equal blocks, with x fastest both among the
// blocks and within them. A nil grid means one node.
func NewLayout(extents, grid Extents, order Order) (*Layout, error) {
	return Arrangement{Grid: grid, Order: order}.Layout(extents, extents.Box())
}

// NewBoxLayout lists the sites of a box in rank order, on one node.
func NewBoxLayout(extents Extents, box Box) (*Layout, error) {
	return Arrangement{}.Layout(extents, box)
}

// Layout arranges the sites of a box, which may be the whole lattice.
func (a Arrangement) Layout(extents Extents, box Box) (_ *Layout, err error) {
	if err := extents.Validate(); err != nil {
		return nil, err
	}
	if !box.liesIn(extents) {
		return nil, fmt.Errorf("hypercube %s does not lie in the lattice %s", box, extents)
	}
	l := &Layout{extents: slices.Clone(extents), grid: slices.Clone(a.Grid), order: a.Order}
	copy(l.origin[:], box.Lower)
	if a.Grid == nil {
		l.grid = oneNode(len(extents))
	}
	if l.local, err = divide(box.Extents(), l.grid); err != nil {
		return nil, err
	}
	if l.siteAxes, err = a.Sites.Axes(len(extents)); err != nil {
		return nil, err
	}
	if l.nodeAxes, err = a.Nodes.Axes(len(extents)); err != nil {
		return nil, err
	}
	l.measure()
	return l, nil
}

func oneNode(dimensions int) Extents { return slices.Repeat(Extents{1}, dimensions) }

// divide returns the extents of each node's block.
func divide(extents, grid Extents) (Extents, error) {
	if len(grid) != len(extents) {
		return nil, fmt.Errorf("grid %s has %d dimensions, but the lattice %s has %d: give one number for each",
			grid, len(grid), extents, len(extents))
	}
	local := make(Extents, len(extents))
	for d, n := range extents {
		if grid[d] < 1 || n%grid[d] != 0 {
			return nil, fmt.Errorf("grid %s does not divide the lattice %s: in place of %d, choose a divisor of %d",
				grid, extents, grid[d], n)
		}
		local[d] = n / grid[d]
	}
	return local, nil
}

// measure works out the strides, and how long the runs can be.
func (l *Layout) measure() {
	rank, site, node := int64(1), int64(1), int64(1)
	for d := range l.extents {
		s, n := l.siteAxes[d], l.nodeAxes[d]
		l.rankStride[d], l.siteStride[s], l.nodeStride[n] = rank, site, node
		rank, site, node = rank*int64(l.extents[d]), site*int64(l.local[s]), node*int64(l.grid[n])
	}
	l.nodeSites, l.span = site, 1
	// A row goes on into the next one wherever the ranks do too.
	for _, d := range l.siteAxes {
		if l.rankStride[d] != l.span*l.step() {
			break
		}
		l.span *= int64(l.local[d])
	}
	l.plain = l.order == Lex && l.step() == 1 && l.span == l.nodeSites && l.Sites() == l.extents.Volume()
	for d, n := range l.grid {
		l.plain = l.plain && (n == 1 || l.nodeStride[d]*l.nodeSites == int64(l.local[d])*l.rankStride[d])
	}
}

// step returns the difference in rank between neighbours along the fastest axis.
func (l *Layout) step() int64 { return l.rankStride[l.siteAxes[0]] }

// Extents returns the extents of the whole lattice.
func (l *Layout) Extents() Extents { return slices.Clone(l.extents) }

// Local returns the extents of one node's block.
func (l *Layout) Local() Extents { return slices.Clone(l.local) }

// Nodes returns the number of nodes.
func (l *Layout) Nodes() int { return int(l.grid.Volume()) }

// NodeSites returns the number of sites on each node.
func (l *Layout) NodeSites() int64 { return l.nodeSites }

// Sites returns the number of sites on all nodes together.
func (l *Layout) Sites() int64 { return l.nodeSites * l.grid.Volume() }

// NodeBox returns the block of sites that a node holds.
func (l *Layout) NodeBox(node int) Box {
	rank, _ := l.corner(int64(node))
	box := l.local.Box()
	l.extents.Coords(rank, box.Lower)
	for d, x := range box.Lower {
		box.Upper[d] += x
	}
	return box
}

// Block returns the order that a box's sites would have on a node of their own,
// as the layout of a lattice that is just that box. Each site keeps its global parity.
func (l *Layout) Block(box Box) (*Layout, error) {
	if !box.liesIn(l.extents) {
		return nil, fmt.Errorf("hypercube %s does not lie in the lattice %s", box, l.extents)
	}
	local := box.Extents()
	block := &Layout{extents: local, grid: oneNode(len(local)), local: local, order: l.order, shift: l.shift, siteAxes: l.siteAxes, nodeAxes: l.nodeAxes}
	for _, x := range box.Lower {
		block.shift ^= int64(x & 1)
	}
	block.measure()
	return block, nil
}

// Locate returns the node that holds the site at coords, and its index there.
// For a site that is not in the layout, ok is false.
func (l *Layout) Locate(coords []int) (node int, index int64, ok bool) {
	if len(coords) != len(l.extents) {
		return 0, 0, false
	}
	for d, x := range coords {
		if x < l.origin[d] || x >= l.origin[d]+l.grid[d]*l.local[d] {
			return 0, 0, false
		}
	}
	position := l.find(l.extents.Rank(coords)).position
	return int(position / l.nodeSites), position % l.nodeSites, true
}

// Position returns the position of the site of the given rank, and whether the layout holds it.
func (l *Layout) Position(rank int64) (int64, bool) {
	if rank < 0 || rank >= l.extents.Volume() {
		return 0, false
	}
	if l.plain {
		return rank, true
	}
	var coords [maxDimensions]int
	l.extents.Coords(rank, coords[:])
	node, index, ok := l.Locate(coords[:len(l.extents)])
	return int64(node)*l.nodeSites + index, ok
}

// Coords fills coords with the coordinates of a node's site. It is the inverse of Locate.
func (l *Layout) Coords(node int, index int64, coords []int) {
	l.extents.Coords(l.runAt(int64(node)*l.nodeSites+index).rank, coords)
}

// NodeRanks yields the ranks of one node's sites, in order.
func (l *Layout) NodeRanks(node int) iter.Seq[int64] {
	return l.ranks(int64(node)*l.nodeSites, l.nodeSites)
}

// Ranks yields the ranks of all sites, in order.
func (l *Layout) Ranks() iter.Seq[int64] { return l.ranks(0, l.Sites()) }

func (l *Layout) ranks(first, count int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for position, end := first, first+count; position < end; {
			r := l.runAt(position)
			for i := range min(r.count, end-position) {
				if !yield(r.rank + i*r.step) {
					return
				}
			}
			position += r.count
		}
	}
}
