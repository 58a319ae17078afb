// Package packing says how a new LIME or DIME file is laid out.
package packing

import (
	"math"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Container is the packaging of physical records.
type Container uint8

// The containers.
const (
	LIME Container = iota
	DIME
)

var containerNames = []string{"lime", "dime"}

// String returns "lime" or "dime".
func (c Container) String() string { return containerNames[c] }

// Volumes says how sites are spread over files. The values are QIO's volfmt.
type Volumes uint8

// The volume formats.
const (
	SingleFile Volumes = iota
	Multifile
	Partfile
)

// Packaging says how to lay out a new file. The zero Packaging is a single LIME
// file in rank order, which every program reads. In a file that exists, only
// ChunkSize, ILDG and LFN apply.
type Packaging struct {
	Container Container
	ChunkSize int64 // of DIME's binary data; 0 means as large as can be
	Volumes   Volumes
	// Grid cuts the lattice into nodes. A set has a volume for each.
	Grid lattice.Extents
	// IOGrid, for a Partfile, gathers the nodes into fewer volumes, as QDP++'s -iogeom does.
	IOGrid lattice.Extents
	// Native stores the sites of a Multifile, or of a single DIME file, by Order and NodeOrder.
	// Without it a set is as MILC and QDP++ demand: x is fastest among the nodes, and a Multifile is even-odd.
	Native    bool
	Order     lattice.Order
	NodeOrder lattice.AxisOrder
	// ILDG adds ILDG's records to each gauge field. LFN is their logical file
	// name, which implies ILDG; by default it is made from the file's name.
	ILDG bool
	LFN  string
}

// Validate refuses choices that do not go together.
func (p Packaging) Validate() error {
	switch {
	case p.Container > DIME || p.Volumes > Partfile:
		return errs.Invalidf("unknown container %d or volume format %d", p.Container, p.Volumes)
	case p.ChunkSize < 0 || p.ChunkSize > math.MaxUint32:
		return errs.Invalidf("expected a chunk size from 1 byte to just under 4 GiB, found %d", p.ChunkSize)
	case p.ChunkSize > 0 && p.Container != DIME:
		return errs.Invalidf("only DIME has chunks: write dime, or leave out %v", advice.OptionChunk)
	case p.Native && p.Container == LIME && p.Volumes == SingleFile:
		return errs.Invalidf("other readers would take a single LIME file in native order for a lexicographic one: "+
			"write dime, or add %v multifile", advice.OptionVolumes)
	case p.WantsILDG() && p.Container == DIME:
		return errs.Invalidf("ILDG files are LIME: leave out %v and %v, or write lime", advice.OptionILDG, advice.OptionLFN)
	case strings.ContainsRune(p.LFN, 0):
		return errs.Invalidf("the logical file name has a NUL, where readers would cut it")
	case p.IOGrid != nil:
		return p.validateIOGrid()
	}
	return nil
}

func (p Packaging) validateIOGrid() error {
	if p.Volumes != Partfile || p.Grid == nil || p.Native {
		return errs.Invalidf("%v needs %v partfile, the nodes in %v, and no %v", advice.OptionIOGrid, advice.OptionVolumes, advice.OptionGrid, advice.OptionFileOrder)
	}
	if _, err := lattice.NewLayout(p.Grid, p.IOGrid, lattice.Lex); err != nil {
		return errs.Invalidf("the I/O grid %s does not divide the grid of nodes %s", p.IOGrid, p.Grid)
	}
	return nil
}

// WantsILDG reports whether gauge fields get ILDG's records.
func (p Packaging) WantsILDG() bool { return p.ILDG || p.LFN != "" }

// Layout returns the order of the sites in all volumes together. Its node v is volume v.
func (p Packaging) Layout(extents lattice.Extents) (*lattice.Layout, error) {
	a := lattice.Arrangement{Grid: p.Grid}
	if p.Native {
		a.Nodes = p.NodeOrder
	}
	switch {
	case p.Volumes == Partfile:
	case p.Native:
		a.Order = p.Order
	case p.Volumes == Multifile:
		a.Order = lattice.EvenOdd
	}
	layout, err := a.Layout(extents, extents.Box())
	if err == nil && p.IOGrid != nil {
		return lattice.NewLayout(extents, p.IOGrid, lattice.Lex)
	}
	return layout, err
}

// VolumeNumber returns the number in the name of volume v: that of its first node.
func (p Packaging) VolumeNumber(v int) int {
	if p.IOGrid == nil {
		return v
	}
	first := make([]int, len(p.Grid))
	p.IOGrid.Coords(int64(v), first)
	for d := range first {
		first[d] *= p.Grid[d] / p.IOGrid[d]
	}
	return int(p.Grid.Rank(first))
}

// Warning says who cannot read a new set that is laid out so, or is empty.
func (p Packaging) Warning() string {
	switch {
	case p.Volumes == SingleFile || !p.Native:
		return ""
	case p.Volumes == Multifile && p.Order != lattice.EvenOdd:
		return "MILC and QDP++ cannot read a multifile that is not in even-odd order"
	case p.NodeOrder > lattice.XFastest:
		return "MILC and QDP++ cannot read volumes that are not numbered with x fastest"
	}
	return ""
}
