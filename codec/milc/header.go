// Package milc reads and writes the header of a MILC binary gauge file and the
// .info file beside it, and takes its checksum.
//
// The file is a fixed header, perhaps a site list, two checksums, and then four
// complex matrices for each site, in the directions x, y, z, t. Only the file's size
// tells their N. Every number is in the byte order of the writer, which the magic number tells.
// No checksum covers the site list, so a reader must see that it names every site once.
// qiofs writes little-endian.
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

	stampOffset      = 20
	orderOffset      = 84
	sumsSize         = 8
	oldestHeaderSize = 28
	maxVolume        = 1 << 40
)

// Header is all that precedes the links, but for the site list.
type Header struct {
	Dims      [4]int // x, y, z, t
	TimeStamp string
	BigEndian bool
	WordSize  int  // the bytes in a real number: 4, or 8 in GLU's variant
	Listed    bool // sites come in the order of a site list, not of their ranks
	Oldest    bool // two couplings stand in place of the time stamp, the order and the checksum
	// Checksum is zero if the writer took none, as Chroma does not.
	Checksum Checksum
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
func (h Header) LinksOffset() int64 {
	if h.Oldest {
		return oldestHeaderSize
	}
	return ListOffset + h.ListSize() + sumsSize
}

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

// ReadHeader reads the header of a file. The error for a layout that is known, but not read, wraps errors.ErrUnsupported.
// If the file ends within the site list, the Checksum is left zero.
func ReadHeader(file io.ReaderAt) (Header, error) {
	head := make([]byte, ListOffset)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return Header{}, err
	}
	h, err := parseFixed(head[:n])
	if err != nil || h.Oldest {
		return h, err
	}
	sums := make([]byte, sumsSize)
	if _, err := file.ReadAt(sums, h.LinksOffset()-sumsSize); err != nil && !errors.Is(err, io.EOF) {
		return Header{}, err
	}
	h.Checksum = checksumAt(sums, h.BigEndian)
	return h, nil
}

func checksumAt(sums []byte, bigEndian bool) Checksum {
	return Checksum{byteOrder(bigEndian).Uint32(sums), byteOrder(bigEndian).Uint32(sums[4:])}
}

func parseFixed(head []byte) (Header, error) {
	magic, bigEndian := magicOf(head)
	h, order := Header{BigEndian: bigEndian, WordSize: 4, Oldest: magic == magicOldest}, byteOrder(bigEndian)
	switch {
	case magic == 0:
		return Header{}, fmt.Errorf("expected MILC's magic number %d", magicSingle)
	case magic == magicOld:
		return Header{}, fmt.Errorf("%w: reading the older layout with the magic number %d; load and save the file with MILC", errors.ErrUnsupported, magic)
	case len(head) < int(min(h.LinksOffset(), ListOffset)):
		return Header{}, fmt.Errorf("wrong size: expected a header of at least %d bytes, found %d", h.LinksOffset(), len(head))
	case magic == magicDouble:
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
	if h.Oldest {
		return h, nil
	}
	stamp, _, _ := bytes.Cut(head[stampOffset:orderOffset], []byte{0})
	siteOrder := order.Uint32(head[orderOffset:])
	h.TimeStamp, h.Listed = string(stamp), siteOrder == 1
	switch {
	case siteOrder > 1:
		return Header{}, fmt.Errorf("expected the site order 0 (natural) or 1 (listed), found %d", int32(siteOrder))
	case h.Listed && volume > 1<<32:
		return Header{}, fmt.Errorf("a site list cannot number %d sites", volume)
	}
	return h, nil
}

// A Fork is the header of a program that keeps MILC's magic number for a lattice
// of any dimension, with any numbers on a site. Its Header has no Dims.
type Fork struct {
	Header
	Extents []int
	Offset  int64 // of the numbers
}

// ForkOf reports whether the first bytes and the size of a file fit a Fork.
func ForkOf(head []byte, size int64) (Fork, bool) {
	const maxDimensions = 6
	magic, bigEndian := magicOf(head)
	f, order, volume := Fork{Header: Header{BigEndian: bigEndian, WordSize: 4}}, byteOrder(bigEndian), int64(1)
	for d := 1; d <= maxDimensions && magic == magicSingle; d++ {
		f.Offset = int64(ListOffset + sumsSize + 4*(d-4))
		if int64(len(head)) < f.Offset {
			break
		}
		n := int64(int32(order.Uint32(head[4*d:])))
		if n < 1 || n > size/volume {
			break
		}
		f.Extents, volume = append(f.Extents, int(n)), volume*n
		f.Checksum = checksumAt(head[f.Offset-sumsSize:], bigEndian)
		if order.Uint32(head[f.Offset-sumsSize-4:]) == 0 && f.Checksum != (Checksum{}) && (size-f.Offset)%(4*volume) == 0 {
			return f, true
		}
	}
	return Fork{}, false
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
