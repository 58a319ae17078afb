package records

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/packing"
)

// Container is the packaging of physical records.
type Container = packing.Container

// The containers.
const (
	LIME = packing.LIME
	DIME = packing.DIME
)

// Volumes says how sites are spread over files. The values are QIO's volfmt.
type Volumes = packing.Volumes

// The volume formats.
const (
	// SingleFile keeps everything in one file.
	SingleFile = packing.SingleFile
	// Multifile, the 2003 draft's multidump, has a file for each node, in the node's order.
	Multifile = packing.Multifile
	// Partfile has a file for each node, in rank order.
	Partfile = packing.Partfile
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
