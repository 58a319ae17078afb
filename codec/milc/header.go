// Package milc reads and writes the header of a MILC binary gauge file and the
// .info file beside it, and takes its checksum.
//
// The file is a fixed header, perhaps a site list, two checksums, and then four
// 3 × 3 complex matrices for each site, in the directions x, y, z, t. Every
// number is in the byte order of the writer, which the magic number tells.
package milc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// ListOffset is where the site list begins, in a file that has one. It gives
// the rank of each stored site in turn, in 32 bits.
const ListOffset = 88

const (
	magicSingle = 20103
	magicDouble = 20104 // only GLU writes it
	magicOldest = 59354
	magicOld    = 53546

	stampOffset = 20
	orderOffset = 84
	sumsSize    = 8
	maxVolume   = 1 << 40
)

var (
	// ErrSize means that the file is cut short, or longer than its header says.
	ErrSize = errors.New("wrong size")
	// ErrUnsupported means a sound file of a kind that this package does not read.
	ErrUnsupported = errors.New("not supported")
)

// Header is all that precedes the links, but for the site list.
type Header struct {
	Dims      [4]int // x, y, z, t
	TimeStamp string
	BigEndian bool
	WordSize  int  // the bytes in a real number: 4, or 8 in GLU's variant
	Listed    bool // sites come in the order of a site list, not of their ranks
	Checksum  Checksum
}

func (h Header) volume() int64 {
	return int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Dims[2]) * int64(h.Dims[3])
}

// ListSize returns the bytes in the site list, or 0 if there is none.
func (h Header) ListSize() int64 {
	if h.Listed {
		return 4 * h.volume()
	}
	return 0
}

// LinksOffset returns where the links begin.
func (h Header) LinksOffset() int64 { return ListOffset + h.ListSize() + sumsSize }

// LinksSize returns the bytes in the links.
func (h Header) LinksSize() int64 { return h.volume() * int64(72*h.WordSize) }

func byteOrder(bigEndian bool) binary.ByteOrder {
	if bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// magicOf returns the magic number that head begins with, or 0.
func magicOf(head []byte) (magic uint32, bigEndian bool) {
	if len(head) < 4 {
		return 0, false
	}
	for _, bigEndian := range []bool{false, true} {
		switch magic := byteOrder(bigEndian).Uint32(head); magic {
		case magicSingle, magicDouble, magicOldest, magicOld:
			return magic, bigEndian
		}
	}
	return 0, false
}

// Recognise reports whether the first bytes of a file are one of MILC's magic numbers.
func Recognise(head []byte) bool {
	magic, _ := magicOf(head)
	return magic != 0
}

// ReadHeader reads the header of a file, and checks the file's size against it.
func ReadHeader(file io.ReaderAt, size int64) (Header, error) {
	head := make([]byte, min(size, ListOffset))
	if n, err := file.ReadAt(head, 0); n < len(head) {
		return Header{}, err
	}
	h, err := parseFixed(head)
	if err != nil {
		return Header{}, err
	}
	if expected := h.LinksOffset() + h.LinksSize(); size != expected {
		return h, fmt.Errorf("%w: expected %d bytes (a header of %d, and %d of links on %d,%d,%d,%d), found %d",
			ErrSize, expected, h.LinksOffset(), h.LinksSize(), h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3], size)
	}
	sums, order := make([]byte, sumsSize), byteOrder(h.BigEndian)
	if n, err := file.ReadAt(sums, h.LinksOffset()-sumsSize); n < len(sums) {
		return Header{}, err
	}
	h.Checksum = Checksum{order.Uint32(sums), order.Uint32(sums[4:])}
	return h, nil
}

func parseFixed(head []byte) (Header, error) {
	magic, bigEndian := magicOf(head)
	switch {
	case magic == 0:
		return Header{}, fmt.Errorf("expected MILC's magic number %d", magicSingle)
	case magic == magicOldest || magic == magicOld:
		return Header{}, fmt.Errorf("MILC's older layout, with the magic number %d, is %w: load and save the file with MILC", magic, ErrUnsupported)
	case len(head) < ListOffset:
		return Header{}, fmt.Errorf("%w: expected a header of at least %d bytes, found %d", ErrSize, ListOffset+sumsSize, len(head))
	}
	stamp, _, _ := bytes.Cut(head[stampOffset:orderOffset], []byte{0})
	h, order := Header{TimeStamp: string(stamp), BigEndian: bigEndian, WordSize: 4}, byteOrder(bigEndian)
	if magic == magicDouble {
		h.WordSize = 8
	}
	volume := int64(1)
	for d := range h.Dims {
		n := int64(int32(order.Uint32(head[4+4*d:])))
		if n < 1 || n > maxVolume/volume {
			return Header{}, fmt.Errorf("n%c: expected at least 1, and at most 2^40 sites in all, found %d", "xyzt"[d], n)
		}
		h.Dims[d], volume = int(n), volume*n
	}
	siteOrder := order.Uint32(head[orderOffset:])
	if siteOrder > 1 {
		return Header{}, fmt.Errorf("expected the site order 0 (natural) or 1 (listed), found %d", int32(siteOrder))
	}
	h.Listed = siteOrder == 1
	if h.Listed && volume > 1<<32 {
		return Header{}, fmt.Errorf("a site list cannot number %d sites", volume)
	}
	return h, nil
}

// Marshal returns the header with its checksums. A site list, if there is to be
// one, goes in at ListOffset.
func (h Header) Marshal() []byte {
	head, order := make([]byte, ListOffset+sumsSize), byteOrder(h.BigEndian)
	order.PutUint32(head, h.magic())
	for d, n := range h.Dims {
		order.PutUint32(head[4+4*d:], uint32(n))
	}
	copy(head[stampOffset:orderOffset-1], h.TimeStamp)
	if h.Listed {
		order.PutUint32(head[orderOffset:], 1)
	}
	order.PutUint32(head[ListOffset:], h.Checksum.Sum29)
	order.PutUint32(head[ListOffset+4:], h.Checksum.Sum31)
	return head
}

func (h Header) magic() uint32 {
	if h.WordSize == 8 {
		return magicDouble
	}
	return magicSingle
}
