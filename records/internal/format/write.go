package format

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/field"
)

// Writing is how a Format stores one gauge field as a whole file, and which fields it can hold.
type Writing struct {
	// Bits are the precisions that it has. The first is for links whose own is not among them.
	Bits []int
	// Colors are the N of the groups SU(N) that it has.
	Colors []int
	// DropsRow means that it can leave out the last row of each link.
	DropsRow    bool
	EvenExtents bool
	// Companion, if not empty, ends the name of a text file that belongs beside the output.
	Companion string
	// Write fills a new file, and returns the companion's text.
	Write func(ctx context.Context, out io.WriterAt, g Gauge) (companion []byte, err error)
}

// A Gauge is a gauge field that is ready to be written.
type Gauge struct {
	// Links have the precision and the rows that are to be stored.
	Links field.Source
	// Fill runs read, which fills dst from Links, under a guard.
	Fill func(dst []byte, read func()) error
	// These were measured on the links as a reader will get them.
	Plaquette, Spatial, Temporal, LinkTrace float64
	// XML is the record's. It may hold the header of the file that the links came from.
	XML []byte
	// Progress is told of bytes as they are written, by any goroutine.
	Progress func(bytes int64)
}
