package records

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// Access says how the nodes of a layout take their turns. The result is the same.
type Access uint8

// The kinds of access.
const (
	// Serial visits one node after another, on one goroutine.
	Serial Access = iota
	// Parallel visits nodes concurrently. Each reads or writes only its own sites.
	Parallel
)

func eachNode(nodes int, access Access, visit func(node int) error) error {
	var workers errgroup.Group
	// Each visit has a buffer, so a grid of thousands must not run all at once.
	workers.SetLimit(1)
	if access == Parallel {
		workers.SetLimit(max(64, runtime.GOMAXPROCS(0)))
	}
	for node := range nodes {
		workers.Go(func() error { return visit(node) })
	}
	return workers.Wait()
}

// A siteStream is what reading and writing one node's sites have in common.
type siteStream[T Number] struct {
	layout      *lattice.Layout
	node        int
	length      int   // numbers in a site
	done, moved int64 // sites passed to or from the caller, and to or from the file
	buffer      []T
	coords      []int
}

func newSiteStream[T Number](layout *lattice.Layout, node, length int) (siteStream[T], error) {
	if node < 0 || node >= layout.Nodes() {
		return siteStream[T]{}, errs.Invalidf("there is no node %d in a layout of %d", node, layout.Nodes())
	}
	sites := min(layout.NodeSites(), int64(max(1, parallel.BlockSize/4/max(1, length*elementOf[T]().Size()))))
	return siteStream[T]{
		layout: layout, node: node, length: length,
		buffer: make([]T, 0, int(sites)*length), coords: make([]int, len(layout.Extents())),
	}, nil
}

// Next returns the coordinates of the site that comes next, or false after the
// last. The slice is reused.
func (s *siteStream[T]) Next() (coords []int, ok bool) {
	if s.done == s.layout.NodeSites() {
		return nil, false
	}
	s.layout.Coords(s.node, s.done, s.coords)
	return s.coords, true
}

func (s *siteStream[T]) siteSize() int64 { return int64(s.length * elementOf[T]().Size()) }

// offset returns where the node's site of an index starts in the payload.
func (s *siteStream[T]) offset(index int64) int64 {
	return (int64(s.node)*s.layout.NodeSites() + index) * s.siteSize()
}

func (s *siteStream[T]) checkSite(site []T) error {
	if s.done == s.layout.NodeSites() {
		return errs.Invalidf("node %d has only %d sites", s.node, s.done)
	}
	if len(site) != s.length {
		return errs.Invalidf("expected a site of %d numbers, found %d", s.length, len(site))
	}
	return nil
}

func (s *siteStream[T]) checkFinished() error {
	if left := s.layout.NodeSites() - s.done; left > 0 {
		return errs.Invalidf("node %d: %d of its %d sites remain", s.node, left, s.layout.NodeSites())
	}
	return nil
}
