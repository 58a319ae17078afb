package lattice

// A run is count sites whose ranks rise by step. Working in runs spares each
// site the divisions that give its coordinates.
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
		return run{corner + offset, l.span - index%l.span, l.step()}
	}
	var parity int64
	if evens := l.evenSites(cornerParity); index >= evens {
		parity, index = 1, index-evens
	}
	// Whatever the extents, sites 2k and 2k+1 of a block differ in parity, so
	// the k-th site of either parity is one of that pair.
	index *= 2
	offset, offsetParity := l.offset(index)
	row := int64(l.local[l.siteAxes[0]])
	if cornerParity^offsetParity != parity {
		index, offset = index+1, offset+l.step()
		if index%row == 0 {
			offset, _ = l.offset(index)
		}
	}
	return run{corner + offset, (row - index%row + 1) / 2, 2 * l.step()}
}

// corner returns the rank and parity of a node's lowest site.
func (l *Layout) corner(node int64) (rank, parity int64) {
	for _, d := range l.nodeAxes {
		x := int64(l.origin[d])
		if n := int64(l.grid[d]); n > 1 {
			x, node = x+node%n*int64(l.local[d]), node/n
		}
		rank, parity = rank+x*l.rankStride[d], parity+x
	}
	return rank, (parity + l.shift) & 1
}

// offset returns the rank and parity, relative to its corner, of a block's index-th site.
func (l *Layout) offset(index int64) (rank, parity int64) {
	for _, d := range l.siteAxes {
		n := int64(l.local[d])
		x := index % n
		rank, parity, index = rank+x*l.rankStride[d], parity+x, index/n
	}
	return rank, parity & 1
}

// A block of odd volume has one site more of its corner's parity.
func (l *Layout) evenSites(cornerParity int64) int64 { return (l.nodeSites + 1 - cornerParity) / 2 }

// A place is where a layout keeps a site.
type place struct {
	position int64
	reach    int64 // ranks from this one on that lie at regular positions
}

// find is the inverse of runAt.
func (l *Layout) find(rank int64) place {
	var node, index int64
	parity, cornerParity := l.shift, l.shift
	row := int64(l.local[0])
	reach := row - (rank%int64(l.extents[0])-int64(l.origin[0]))%row
	for d, n := range l.extents {
		x := rank % int64(n)
		rank /= int64(n)
		corner := int64(l.origin[d])
		if local := int64(l.local[d]); l.grid[d] > 1 {
			block := (x - corner) / local
			node, corner = node+block*l.nodeStride[d], corner+block*local
		}
		index, parity, cornerParity = index+(x-corner)*l.siteStride[d], parity+x, cornerParity+corner
	}
	xFastest := l.siteAxes[0] == 0
	switch {
	case l.order == Lex && xFastest:
		reach = l.span - index%l.span
	case l.order == EvenOdd:
		index = parity&1*l.evenSites(cornerParity&1) + index/2
		if !xFastest {
			reach = 1
		}
	}
	return place{node*l.nodeSites + index, reach}
}
