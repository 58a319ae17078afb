package format

import (
	"bytes"
	"io"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// Metadata is what goes with a record's numbers from one file to another.
type Metadata struct {
	// XML is the user's text, or the header of a file of one field. It is nil if there is none.
	XML []byte
	// ILDG is nil unless the record is a gauge field with ILDG's frames.
	ILDG   *ILDG
	Frames []Frame
}

// ILDG is what a gauge field's ILDG frames say beyond its description. Either part may be empty.
type ILDG struct{ Field, LFN string }

// A Frame is another program's physical record, such as tmLQCD's propagator-type.
type Frame struct {
	Type string
	Data *io.SectionReader
}

// FrameOf returns a Frame whose data is in memory.
func FrameOf(frameType string, data []byte) Frame {
	return Frame{frameType, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// Bytes reads all of a frame's data.
func (f Frame) Bytes() ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(f.Data, 0, f.Data.Size()))
}

// Carried is what a copy takes from a stored record besides its sites.
type Carried struct {
	Metadata
	// Binary exists if the record's bytes lie in one span, big-endian and in rank order.
	Binary disk.Span
}

// CarriedFile is what a copy takes from a file besides its records.
type CarriedFile struct {
	// XML is the user's text, or nil.
	XML []byte
	// FrameTypes are the types of all other programs' frames, so that a copy can name those that it lacks.
	FrameTypes map[string]bool
}
