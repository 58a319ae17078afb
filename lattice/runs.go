package lattice

// A run is count sites whose ranks rise by step, which is 1 or 2.
type run struct{ rank, count, step int64 }

// Sequence is sites in some order: a *Layout or a SiteList.
type Sequence interface {
	appendRuns(runs []run, first, count int64) []run
}

// SiteList is a Sequence given by its ranks.
type SiteList []int64

func (s SiteList) appendRuns(runs []run, first, count int64) []run {
	for ranks := s[first : first+count]; len(ranks) > 0; {
		r := run{rank: ranks[0], count: 1, step: 1}
		if len(ranks) > 1 && ranks[1] == r.rank+2 {
			r.step = 2
		}
		for r.count < int64(len(ranks)) && ranks[r.count] == r.rank+r.count*r.step {
			r.count++
		}
		runs, ranks = append(runs, r), ranks[r.count:]
	}
	return runs
}

func (l *Layout) appendRuns(runs []run, first, count int64) []run {
	for count > 0 {
		r := l.runAt(first)
		r.count = min(r.count, count)
		runs, first, count = append(runs, r), first+r.count, count-r.count
	}
	return runs
}

// runAt returns the run that starts at a position, as long as it can be.
func (l *Layout) runAt(position int64) run {
	if l.plain {
		return run{position, l.Sites() - position, 1}
	}
	corner, cornerParity := l.corner(position / l.nodeSites)
	index := position % l.nodeSites
	if l.order == Lex {
		offset, _ := l.offset(index)
		return run{corner + offset, l.span - index%l.span, 1}
	}
	var parity int64
	if evens := l.evenSites(cornerParity); index >= evens {
		parity, index = 1, index-evens
	}
	// Whatever the extents, sites 2k and 2k+1 of a block differ in parity, so
	// the k-th site of either parity is one of that pair.
	index *= 2
	offset, offsetParity := l.offset(index)
	row := int64(l.local[0])
	if cornerParity^offsetParity != parity {
		if index, offset = index+1, offset+1; index%row == 0 {
			offset, _ = l.offset(index)
		}
	}
	return run{corner + offset, (row - index%row + 1) / 2, 2}
}

// corner returns the rank and parity of a node's lowest site.
func (l *Layout) corner(node int64) (rank, parity int64) {
	stride := int64(1)
	for d, n := range l.grid {
		x := int64(l.origin[d])
		if n > 1 {
			x, node = x+node%int64(n)*int64(l.local[d]), node/int64(n)
		}
		rank, parity, stride = rank+x*stride, parity+x, stride*int64(l.extents[d])
	}
	return rank, parity & 1
}

// offset returns the rank and parity, relative to its corner, of a block's index-th site.
func (l *Layout) offset(index int64) (rank, parity int64) {
	stride := int64(1)
	for d, n := range l.local {
		x := index % int64(n)
		rank, parity, stride, index = rank+x*stride, parity+x, stride*int64(l.extents[d]), index/int64(n)
	}
	return rank, parity & 1
}

func (l *Layout) evenSites(cornerParity int64) int64 { return (l.nodeSites + 1 - cornerParity) / 2 }

// A place is where a layout keeps a site.
type place struct {
	position int64
	reach    int64 // ranks from this one on that lie at regular positions
}

func (l *Layout) find(rank int64) place {
	var node, index, parity, cornerParity int64
	nodeStride, stride := int64(1), int64(1)
	for d, n := range l.extents {
		x, local := rank%int64(n), int64(l.local[d])
		rank, parity = rank/int64(n), parity+x
		x -= int64(l.origin[d])
		if l.grid[d] > 1 {
			block := x / local
			node, cornerParity, x = node+block*nodeStride, cornerParity+block*local, x-block*local
			nodeStride *= int64(l.grid[d])
		}
		index, stride = index+x*stride, stride*local
	}
	if l.order == Lex {
		return place{node*l.nodeSites + index, l.span - index%l.span}
	}
	row := int64(l.local[0])
	return place{node*l.nodeSites + parity&1*l.evenSites(cornerParity&1) + index/2, row - index%row}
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
