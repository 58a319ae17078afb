package lattice

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Order is the order of sites within a node.
type Order uint8

// The site orders.
const (
	// Lex is ascending rank.
	Lex Order = iota
	// EvenOdd puts first the sites whose global coordinates have an even sum.
	EvenOdd
)

// ParseOrder reads "lex" or "even-odd".
func ParseOrder(text string) (Order, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "lex":
		return Lex, nil
	case "even-odd":
		return EvenOdd, nil
	default:
		return Lex, fmt.Errorf("order %.80q: expected lex or even-odd", text)
	}
}

// String returns "lex" or "even-odd".
func (o Order) String() string {
	if o == EvenOdd {
		return "even-odd"
	}
	return "lex"
}

// Layout lists the sites of a lattice: node 0's in the given order, then node
// 1's, and so on. A site's place in that list is its position. A Layout never
// changes, so goroutines may share one.
type Layout struct {
	extents, grid, local Extents
	origin               [maxDimensions]int
	order                Order
	nodeSites            int64
	span                 int64 // sites in a node that are consecutive in rank
	plain                bool  // position equals rank
}

// NewLayout cuts a lattice into equal blocks. A nil grid means one node.
func NewLayout(extents, grid Extents, order Order) (*Layout, error) {
	if err := extents.Validate(); err != nil {
		return nil, err
	}
	if grid == nil {
		grid = slices.Repeat(Extents{1}, len(extents))
	}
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
	return newLayout(extents, grid, local, order), nil
}

// NewBoxLayout lists the sites of a box in rank order, on one node.
func NewBoxLayout(extents Extents, box Box) (*Layout, error) {
	if err := extents.Validate(); err != nil {
		return nil, err
	}
	if !box.liesIn(extents) {
		return nil, fmt.Errorf("hypercube %s does not lie in the lattice %s", box, extents)
	}
	l := newLayout(extents, slices.Repeat(Extents{1}, len(extents)), box.Extents(), Lex)
	copy(l.origin[:], box.Lower)
	return l, nil
}

func newLayout(extents, grid, local Extents, order Order) *Layout {
	l := &Layout{extents: slices.Clone(extents), grid: slices.Clone(grid), local: local, order: order, nodeSites: local.Volume(), span: 1}
	for d, n := range local {
		if l.span *= int64(n); n != extents[d] {
			break
		}
	}
	l.plain = order == Lex && l.span == l.nodeSites && l.Sites() == extents.Volume()
	return l
}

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
