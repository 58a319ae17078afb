// Package dime reads and writes DIME, the container of the 2003 QIO draft.
// A record is one or more chunks. Each is a 12-byte header, then options, id,
// type and data, all padded to multiples of 4. Read a file with
// [frame.NewReader] and [Format].
package dime

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"unique"

	"github.com/qiofs/qiofs/codec/frame"
)

const (
	headerSize     = 12
	alignment      = 4
	version        = 1
	pendingVersion = 22
	id             = "http://www.lqcd.org"
	defaultChunk   = math.MaxUint32 &^ (1<<20 - 1)
)

const (
	flagContinues = 1 << iota
	flagEnds
	flagBegins
)

// Type formats.
const (
	typeUnchanged = 0
	typeMedia     = 1
	typeNone      = 4
)

// Format returns the DIME packaging of frames. It writes chunks of chunkSize
// bytes; 0 means chunks only for data of about 4 GiB or more, as DIME requires.
func Format(chunkSize int64) frame.Format {
	if chunkSize <= 0 || chunkSize > math.MaxUint32 {
		chunkSize = defaultChunk
	}
	return frame.Format{
		Name: "dime", HeaderSize: headerSize,
		Sealed: [4]byte{version<<3 | flagBegins, typeMedia << 4}, Pending: [4]byte{pendingVersion << 3, 'q', 'i', 'o'},
		Parse:     parse,
		NewWriter: func(w io.Writer, h frame.Header) (io.WriteCloser, error) { return newWriter(w, h, chunkSize) },
	}
}

func padded(n int64) int64 { return (n + alignment - 1) &^ (alignment - 1) }

// A chunk is a parsed header.
type chunk struct {
	flags, typeFormat    byte
	typeAt, typeLength   int64
	dataAt, length, next int64
}

func parseChunk(r io.ReaderAt, header []byte, offset, size int64) (chunk, error) {
	if err := frame.ReadFull(r, header, offset, size); err != nil {
		return chunk{}, err
	}
	if found := header[0] >> 3; found != version {
		return chunk{}, fmt.Errorf("%w: expected DIME version %d, found %d", frame.ErrMalformed, version, found)
	}
	field := func(at int) int64 { return int64(binary.BigEndian.Uint16(header[at:])) }
	c := chunk{flags: header[0], typeFormat: header[1] >> 4, typeLength: field(6), length: int64(binary.BigEndian.Uint32(header[8:]))}
	c.typeAt = offset + headerSize + padded(field(2)) + padded(field(4))
	c.dataAt = c.typeAt + padded(c.typeLength)
	c.next = c.dataAt + padded(c.length)
	if c.typeFormat > typeNone {
		return chunk{}, fmt.Errorf("%w: expected a DIME type format up to %d, found %d", frame.ErrMalformed, typeNone, c.typeFormat)
	}
	if c.dataAt+c.length > size {
		return chunk{}, fmt.Errorf("%w: expected a chunk of %d bytes, found %d", frame.ErrTruncated, c.dataAt+c.length-offset, size-offset)
	}
	return c, nil
}

func parse(r io.ReaderAt, offset, size int64) (frame.Frame, error) {
	header := make([]byte, headerSize)
	c, err := parseChunk(r, header, offset, size)
	if err != nil {
		return frame.Frame{}, err
	}
	if c.typeFormat == typeUnchanged {
		return frame.Frame{}, fmt.Errorf("%w: expected a record's first chunk, found a later one", frame.ErrMalformed)
	}
	name := make([]byte, c.typeLength)
	if err := frame.ReadFull(r, name, c.typeAt, size); err != nil {
		return frame.Frame{}, err
	}
	f := frame.Frame{Offset: offset}
	f.Type, f.Begins = unique.Make(string(name)).Value(), c.flags&flagBegins != 0
	for {
		if err := f.AddChunk(c.dataAt, c.length); err != nil {
			return frame.Frame{}, err
		}
		if c.flags&flagContinues == 0 {
			f.End, f.Ends = c.next, c.flags&flagEnds != 0
			return f, nil
		}
		if c, err = parseChunk(r, header, c.next, size); err != nil {
			return frame.Frame{}, err
		}
		if c.typeFormat != typeUnchanged || c.typeLength != 0 {
			return frame.Frame{}, fmt.Errorf("%w: expected the next chunk of %q, found a new record", frame.ErrMalformed, name)
		}
	}
}

func newWriter(w io.Writer, h frame.Header, chunkSize int64) (io.WriteCloser, error) {
	if len(h.Type) > math.MaxUint16 || h.Length < 0 {
		return nil, fmt.Errorf("DIME cannot hold a record of type %.80q and length %d", h.Type, h.Length)
	}
	return frame.NewChunkWriter(w, h.Length, chunkSize, alignment, func(start, size int64) []byte {
		header := make([]byte, headerSize)
		header[0] = version << 3
		if start+size < h.Length {
			header[0] |= flagContinues
		} else if h.Ends {
			header[0] |= flagEnds
		}
		binary.BigEndian.PutUint32(header[8:], uint32(size))
		if start > 0 {
			return header
		}
		if h.Begins {
			header[0] |= flagBegins
		}
		header[1] = typeMedia << 4
		binary.BigEndian.PutUint16(header[4:], uint16(len(id)))
		binary.BigEndian.PutUint16(header[6:], uint16(len(h.Type)))
		return appendPadded(appendPadded(header, id), h.Type)
	})
}

func appendPadded(header []byte, text string) []byte {
	return append(append(header, text...), make([]byte, -len(text)&(alignment-1))...)
}
