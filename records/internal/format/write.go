package format

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/packing"
)

// Writing is what a Format can hold, and how it makes a new file.
type Writing struct {
	// OneField means that a file is one field. Otherwise it has any number of
	// records, keeps their Metadata, and is laid out by a Packaging.
	OneField bool
	// Bits are the precisions that it has; nil means any. The first is for numbers whose own is not among them.
	Bits []int
	// DropsRows means that it can say that its links lack rows.
	DropsRows bool
	// Claims means that it stores a plaquette, so that links are measured before they are written.
	Claims bool
	// GParity means that it can say which boundaries conjugate the links.
	GParity bool
	// Fit, if not nil, says why a record cannot be held, in words that follow the format's name.
	Fit func(field.Description) error
	// Create begins a file. If its name is taken, the error wraps fs.ErrExist.
	Create func(context.Context, Target) (Writer, error)
}

// A Target is a file that is to be made.
type Target struct {
	Path string
	// From names the first input, for notes.
	From    string
	Extents lattice.Extents
	// XML is the user's metadata for the file, or nil.
	XML []byte
	packing.Packaging
	Dialect Dialect
	// Replaces lets it take the place of a file that has its name.
	Replaces bool
	// AmongMany means that its directory may have thousands of files, and should not be listed for each.
	AmongMany bool
}

// A Dialect is an order of the frames in a LIME file. Each code reads only its own.
type Dialect uint8

// The dialects.
const (
	// QIO is the order of the QIO library, and so of Chroma, MILC and QUDA.
	QIO Dialect = iota
	// Grid begins each record with grid-format, and has the user's XML before the private one.
	Grid
	// Bare is tmLQCD's: a record is its Frames, its data and its checksum, and the file has no header.
	Bare
)

// A Writer fills a new file, which has no name until it is whole.
type Writer interface {
	// Add writes a record. If it fails, the file is as it was before.
	Add(context.Context, Output) error
	// Publish puts the file on disk under its name, and notes what its user should know.
	Publish(context.Context) error
	// Abandon gives the file up. After Publish it does nothing.
	Abandon() error
}

// An Output is a record that is ready to be written.
type Output struct {
	// Source has the precision and the rows that are to be stored.
	field.Source
	Metadata
	// Binary, if it exists, has the Source's bytes as Carried.Binary does, for the kernel to copy.
	Binary disk.Span
	// Checksum, if not nil, is the SciDAC checksum that a format which takes one must find.
	Checksum *lattice.Checksum
	// Confirm is called when the Source has been read. The record counts only if it returns nil.
	Confirm func() error

	// Measured is set for a format with Claims.
	Measured Measured
	// GParity is as in Claims. It is set for a format that has it.
	GParity [4]bool
	// Number is the configuration's place in its Markov chain, or nil.
	Number *int64
}

// Measured is what was found of links, as a reader of the new file will get them.
type Measured struct {
	Plaquette, Spatial, Temporal, LinkTrace float64
	// OpenBoundary says that the time links of the last slice are all zero.
	OpenBoundary bool
	// OpenPlaquette is HiRep's for such links. ZeroStart says that links of the first slice are zero.
	OpenPlaquette float64
	ZeroStart     bool
}
