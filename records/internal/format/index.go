package format

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// An Index is the meaning of one open file or set. Goroutines may share one.
// Releasing its Watch closes it. Text that the file does not have is nil.
type Index interface {
	Watch() *disk.Watch
	Summary() Summary
	XML() []byte
	Carried() CarriedFile
	NumRecords() int
	Record(n int) Record
	// RawCount and Raw give the file's bytes part by part. A span's Type names it.
	RawCount() int
	Raw(n int) disk.Span
	// RawEditable reports whether part n is a text that a writer may replace by itself.
	RawEditable(n int) bool
}

// A Summary is what holds for a whole file. Treat its slices as read-only.
type Summary struct {
	Format       string
	Extents      lattice.Extents // nil if the file does not give them
	VolumeFormat int             // QIO's volfmt
	Pending      bool            // an append that was never sealed follows the records
	Damage       []error
	Notes        []string // what a user should know, though it is no damage
	// UsedExtents and UsedWordSize say whether those Options had any effect.
	UsedExtents, UsedWordSize bool
}

// A Record is one logical record of an Index.
type Record interface {
	Heading() Heading
	XML() []byte
	LFN() []byte
	ChecksumXML() []byte
	Claims() Claims
	Carried() Carried
	Stored() (Stored, error)
}

// A Heading is what is known of a record without reading anything more.
type Heading struct {
	field.Description
	Reason string // why an Opaque record is not understood
	// Checksum is the SciDAC checksum, if the file has one.
	Checksum    lattice.Checksum
	HasChecksum bool
	// Packed means that the checksum is of another arrangement of the sites: see Stored.Unpack.
	Packed bool
	// Checkable means that the format's own checksum is there, and can be tested.
	Checkable bool
	// OwnChecksum is as a format other than SciDAC spells it, or "".
	OwnChecksum string
}

// Stored says where a record's bytes lie, and what they mean.
type Stored struct {
	// Parts are the bytes that the Digest covers: for a set, one span in each volume.
	Parts []disk.Span
	// SiteSize is the bytes that Source takes for one position in a part.
	SiteSize int
	Digest   Digest
	// Source puts the sites in rank order. It reads the parts only through the
	// storages that it is given, which verify what passes.
	Source func(parts []lattice.Storage) field.Source
	// Unpack, if not nil, turns that source into the field that the Heading
	// describes. A copy that keeps the file's own metadata leaves it out.
	Unpack func(field.Source) field.Source
}
