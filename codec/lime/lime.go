// Package lime reads and writes LIME, the container of SciDAC and ILDG files.
// A record is a 144-byte header, its data, and zeros up to a multiple of 8.
// Read a file with [frame.NewReader] and [Format].
package lime

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"unique"

	"github.com/qiofs/qiofs/codec/frame"
)

const (
	headerSize = 144
	typeOffset = 16
	alignment  = 8
	version    = 1
	flagBegins = 0x8000
	flagEnds   = 0x4000
)

var magic = [4]byte{0x45, 0x67, 0x89, 0xab}

// Format returns the LIME packaging of frames.
func Format() frame.Format {
	return frame.Format{
		Name: "lime", HeaderSize: headerSize,
		Sealed: magic, Pending: [4]byte{'q', 'i', 'o', 'f'},
		Parse: parse, NewWriter: newWriter,
	}
}

func parse(r io.ReaderAt, offset, size int64) (frame.Frame, error) {
	header := make([]byte, headerSize)
	if err := frame.ReadFull(r, header, offset, size); err != nil {
		return frame.Frame{}, err
	}
	if [4]byte(header) != magic {
		return frame.Frame{}, fmt.Errorf("%w: expected LIME's magic number %x, found %x", frame.ErrMalformed, magic, header[:4])
	}
	if found := binary.BigEndian.Uint16(header[4:]); found != version {
		return frame.Frame{}, fmt.Errorf("%w: expected LIME version %d, found %d", frame.ErrMalformed, version, found)
	}
	flags, length := binary.BigEndian.Uint16(header[6:]), binary.BigEndian.Uint64(header[8:])
	name, _, _ := bytes.Cut(header[typeOffset:], []byte{0})
	data := offset + headerSize
	if length > uint64(size-data) {
		return frame.Frame{}, fmt.Errorf("%w: expected %d bytes of %q, found %d", frame.ErrTruncated, length, name, size-data)
	}
	f := frame.Frame{Offset: offset, End: data + (int64(length)+alignment-1)&^(alignment-1)}
	f.Type, f.Begins, f.Ends = unique.Make(string(name)).Value(), flags&flagBegins != 0, flags&flagEnds != 0
	err := f.AddChunk(data, int64(length))
	return f, err
}

func newWriter(w io.Writer, h frame.Header) (io.WriteCloser, error) {
	if len(h.Type) > headerSize-typeOffset || h.Length < 0 {
		return nil, fmt.Errorf("LIME cannot hold a record of type %q and length %d", h.Type, h.Length)
	}
	var flags uint16
	if h.Begins {
		flags |= flagBegins
	}
	if h.Ends {
		flags |= flagEnds
	}
	header := make([]byte, headerSize)
	copy(header, magic[:])
	binary.BigEndian.PutUint16(header[4:], version)
	binary.BigEndian.PutUint16(header[6:], flags)
	binary.BigEndian.PutUint64(header[8:], uint64(h.Length))
	copy(header[typeOffset:], h.Type)
	return frame.NewChunkWriter(w, h.Length, math.MaxInt64, alignment, func(_, _ int64) []byte { return header })
}
