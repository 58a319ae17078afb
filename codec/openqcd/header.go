// Package openqcd reads and writes the header of a gauge file that openQCD
// exported, and says where each link lies.
//
// The file is little-endian, and has no magic number and no checksum. After the
// extents and the plaquette come eight 3 × 3 complex128 matrices for each odd
// site: in each direction, the link that leaves the site and the link that
// arrives at it. That covers every link once, since a link joins an odd site
// to an even one.
package openqcd

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The sizes of the header and of one link, in bytes.
const (
	HeaderSize = 24
	LinkSize   = 144
)

const maxVolume = 1 << 40

// ErrSize means that the file is cut short, or longer than its header says.
var ErrSize = errors.New("wrong size")

// The header lists t first.
var storedAxes = [4]int{3, 0, 1, 2}

// Header is the start of a file.
type Header struct {
	Dims      [4]int  // x, y, z, t; all even
	Plaquette float64 // the unit field gives 1; the file holds three times this
}

// LinksSize returns the number of bytes that follow the header.
func (h Header) LinksSize() int64 {
	return 4 * LinkSize * int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Dims[2]) * int64(h.Dims[3])
}

// Recognise reports whether a file with these first bytes and this size is
// openQCD's. Even extents that fit the size are enough. So that a cut file is
// reported and not passed over, so are likely extents with a likely plaquette.
func Recognise(head []byte, size int64) bool {
	h, err := Parse(head, size)
	if !errors.Is(err, ErrSize) || len(head) < HeaderSize {
		return err == nil
	}
	magnitude := math.Abs(h.Plaquette)
	return max(h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3]) <= 4096 && magnitude > 1e-9 && magnitude < 1.001
}

// Parse reads the header from head, the first bytes of a file of the given size.
func Parse(head []byte, size int64) (Header, error) {
	if len(head) < HeaderSize {
		return Header{}, fmt.Errorf("%w: expected a header of %d bytes, found %d", ErrSize, HeaderSize, len(head))
	}
	h, volume := Header{Plaquette: math.Float64frombits(binary.LittleEndian.Uint64(head[16:])) / 3}, int64(1)
	for i, d := range storedAxes {
		n := int64(int32(binary.LittleEndian.Uint32(head[4*i:])))
		if n < 2 || n%2 != 0 || n > maxVolume/volume {
			return Header{}, fmt.Errorf("n%c: expected an even extent, and at most 2^40 sites in all, found %d", "xyzt"[d], n)
		}
		h.Dims[d], volume = int(n), volume*n
	}
	if expected := HeaderSize + h.LinksSize(); size != expected {
		return h, fmt.Errorf("%w: expected %d bytes (a header of %d, and %d of links on %d,%d,%d,%d), found %d",
			ErrSize, expected, HeaderSize, h.LinksSize(), h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3], size)
	}
	return h, nil
}

// Marshal returns the header's bytes.
func (h Header) Marshal() []byte {
	head := make([]byte, 0, HeaderSize)
	for _, d := range storedAxes {
		head = binary.LittleEndian.AppendUint32(head, uint32(h.Dims[d]))
	}
	return binary.LittleEndian.AppendUint64(head, math.Float64bits(3*h.Plaquette))
}
