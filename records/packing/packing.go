// Package packing says how a new LIME or DIME file is laid out.
package packing

import (
	"math"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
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
	// Native stores a single DIME file in the order of Order and Grid, with a site list.
	Native bool
	Order  lattice.Order
	Grid   lattice.Extents
	// NodeOrder says which block of Grid is which node, and so which volume.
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
		return errs.Invalidf("only DIME has chunks: add --container dime, or leave out --chunk")
	case p.Native && p.Container == LIME && p.Volumes == SingleFile:
		return errs.Invalidf("other readers would take a single LIME file in native order for a lexicographic one: " +
			"add --container dime or --volumes multifile")
	case p.WantsILDG() && p.Container == DIME:
		return errs.Invalidf("ILDG files are LIME: leave out --ildg and --lfn, or use --container lime")
	case strings.ContainsRune(p.LFN, 0):
		return errs.Invalidf("the logical file name has a NUL, where readers would cut it")
	}
	return nil
}

// WantsILDG reports whether gauge fields get ILDG's records.
func (p Packaging) WantsILDG() bool { return p.ILDG || p.LFN != "" }
