// Package hirep reads and writes the header of a HiRep gauge file.
//
// The file is big-endian, and has no magic number and no checksum. Sites follow
// the header with t slowest and z fastest. Each is four links of N × N complex
// doubles, for t, x, y and z. A link of SU(2) may be a quaternion instead.
package hirep

import (
	"encoding/binary"
	"math"
)

// HeaderSize is the bytes before the links.
const HeaderSize = 28

// The largest N and the largest extent that are recognised.
const (
	MaxColors = 256
	MaxExtent = 4096
)

// The header lists t first.
var storedAxes = [4]int{3, 0, 1, 2}

// Header is the start of a file.
type Header struct {
	Colors    int
	Dims      [4]int  // x, y, z, t
	Plaquette float64 // the unit field gives 1
}

// Volume returns the number of sites.
func (h Header) Volume() int64 {
	return int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Dims[2]) * int64(h.Dims[3])
}

// Parse reads the first bytes of a file, and reports whether they can be a header.
func Parse(head []byte) (h Header, ok bool) {
	if len(head) < HeaderSize {
		return h, false
	}
	h = Header{Colors: int(binary.BigEndian.Uint32(head)), Plaquette: math.Float64frombits(binary.BigEndian.Uint64(head[20:]))}
	ok = h.Colors >= 2 && h.Colors <= MaxColors
	for i, d := range storedAxes {
		h.Dims[d] = int(binary.BigEndian.Uint32(head[4+4*i:]))
		ok = ok && h.Dims[d] >= 1 && h.Dims[d] <= MaxExtent
	}
	return h, ok && h.Volume() <= 1<<40
}

// Marshal returns the header's bytes.
func (h Header) Marshal() []byte {
	head := binary.BigEndian.AppendUint32(nil, uint32(h.Colors))
	for _, d := range storedAxes {
		head = binary.BigEndian.AppendUint32(head, uint32(h.Dims[d]))
	}
	return binary.BigEndian.AppendUint64(head, math.Float64bits(h.Plaquette))
}
