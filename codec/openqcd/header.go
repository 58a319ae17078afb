// Package openqcd reads and writes the headers of the gauge fields and spinors
// that openQCD exports, and says where each link lies.
//
// The files are little-endian, and have no magic number and no checksum. After the
// extents and the plaquette come eight 3 × 3 complex128 matrices for each odd
// site: in each direction, the link that leaves the site and the link that
// arrives at it. That covers every link once, since a link joins an odd site
// to an even one.
package openqcd

import (
	"encoding/binary"
	"math"
	"slices"
)

// The sizes of a gauge field's header and of one link, and of a spinor field's header and of one site, in bytes.
const (
	HeaderSize       = 24
	LinkSize         = 144
	SpinorHeaderSize = 28
	SpinorSize       = 192
)

const maxVolume = 1 << 40

// The header lists t first.
var storedAxes = [4]int{3, 0, 1, 2}

// Header is the start of a gauge file.
type Header struct {
	Dims      [4]int  // x, y, z, t; all even
	Plaquette float64 // the unit field gives 1; the file holds three times this
}

// LinksSize returns the number of bytes that follow the header.
func (h Header) LinksSize() int64 {
	return 4 * LinkSize * int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Dims[2]) * int64(h.Dims[3])
}

// Parse reads the first bytes of a file, and reports whether they can be a Header.
func Parse(head []byte) (h Header, ok bool) {
	if len(head) < HeaderSize {
		return h, false
	}
	h.Plaquette = Thrice(head) / 3
	volume := int64(1)
	for i, d := range storedAxes {
		n := int64(int32(binary.LittleEndian.Uint32(head[4*i:])))
		if n < 2 || n%2 != 0 || n > maxVolume/volume {
			return Header{}, false
		}
		h.Dims[d], volume = int(n), volume*n
	}
	return h, true
}

// IsPart reports whether a file's first bytes and size are those of the links of one block or one process.
// Each has the extents of its part after four other numbers, in a header of 56, 72 or 76 bytes.
func IsPart(head []byte, size int64) bool {
	h, ok := Parse(head[min(16, len(head)):])
	return ok && slices.Contains([]int64{56, 72, 76}, size-h.LinksSize())
}

// Marshal returns the header's bytes.
func (h Header) Marshal() []byte {
	head := make([]byte, 0, HeaderSize)
	for _, d := range storedAxes {
		head = binary.LittleEndian.AppendUint32(head, uint32(h.Dims[d]))
	}
	return binary.LittleEndian.AppendUint64(head, math.Float64bits(3*h.Plaquette))
}

// SpinorHeader is the start of a spinor file. Sites of 4 × 3 complex128 follow, with t slowest and z fastest.
type SpinorHeader struct {
	Dims     [4]int // x, y, z, t; all even
	EvenOnly bool
	Norm     float64 // the sum of the squares of the stored numbers
}

// ParseSpinor reads the first bytes of a file, and reports whether they can be a SpinorHeader.
func ParseSpinor(head []byte) (h SpinorHeader, ok bool) {
	start, ok := Parse(head)
	if !ok || len(head) < SpinorHeaderSize {
		return h, false
	}
	eo := binary.LittleEndian.Uint32(head[16:])
	return SpinorHeader{start.Dims, eo == 1, math.Float64frombits(binary.LittleEndian.Uint64(head[20:]))}, eo <= 1
}

// Marshal returns the header's bytes.
func (h SpinorHeader) Marshal() []byte {
	eo := uint32(0)
	if h.EvenOnly {
		eo = 1
	}
	extents := Header{Dims: h.Dims}.Marshal()[:16]
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(extents, eo), math.Float64bits(h.Norm))
}

// Thrice returns the number in a header's bytes, which is three times its Plaquette. Dividing it may lose its last bit.
func Thrice(head []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(head[16:])) }

// SetThrice puts that number into a header's bytes.
func SetThrice(head []byte, number float64) {
	binary.LittleEndian.PutUint64(head[16:], math.Float64bits(number))
}
