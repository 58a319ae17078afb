package records

import "github.com/qiofs/qiofs/records/packing"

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

// Packaging says how to lay out a new file: its Container, DIME's ChunkSize, its
// Volumes, and the Order, Grid and NodeOrder of those or of a Native DIME file.
// ILDG adds ILDG's records to each gauge field, with the logical file name LFN.
//
// The zero Packaging is a single LIME file in rank order, which every program
// reads. In a file that exists, only ChunkSize, ILDG and LFN apply.
type Packaging = packing.Packaging
