// Package precision changes floating-point words between 32 and 64 bits.
//
// It reads either byte order and writes the host's, so that a stored field is
// swapped and converted in one pass. Each processor's file has a vector form of
// both directions, which does as much as it can. The portable forms do the rest.
package precision

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Narrow rounds each float64 of src to the nearest float32 in dst. Infinities
// and NaNs stay what they are, but a finite value that would become infinite is an error.
func Narrow(dst, src []byte, bigEndian bool) error {
	words, finite := narrowVectors(dst[:len(src)/2], src, bigEndian)
	if !finite { // only the portable form can tell an overflow from a stored infinity
		words = 0
	}
	return narrowPortable(dst[4*words:], src[8*words:], bigEndian)
}

// Fits returns the error that Narrow would, several times sooner.
func Fits(src []byte, bigEndian bool) error {
	// A number from 2¹¹³ on has 0x47 or more in its highest byte, sign aside. Adding 0x39 carries that into the sign's place.
	const magnitudes, carry, signs = 0x7f7f7f7f7f7f7f7f, 0x3939393939393939, 0x8080808080808080
	var seen uint64
	rest := src
	for ; len(rest) >= 32; rest = rest[32:] {
		word := func(at int) uint64 { return binary.LittleEndian.Uint64(rest[at:])&magnitudes + carry }
		seen |= word(0) | word(8) | word(16) | word(24)
	}
	if !bigEndian {
		seen >>= 56
	}
	if byte(seen&signs) != 0 {
		rest = src
	}
	return Narrow(make([]byte, len(rest)/2), rest, bigEndian)
}

// Widen turns each float32 of src into the equal float64 in dst.
func Widen(dst, src []byte, bigEndian bool) {
	words := widenVectors(dst[:2*len(src)], src, bigEndian)
	widenPortable(dst[8*words:], src[4*words:], bigEndian)
}

func narrowPortable(dst, src []byte, bigEndian bool) error {
	for ; len(src) >= 8; dst, src = dst[4:], src[8:] {
		bits := binary.LittleEndian.Uint64(src)
		if bigEndian {
			bits = binary.BigEndian.Uint64(src)
		}
		wide := math.Float64frombits(bits)
		narrow := float32(wide)
		if math.IsInf(float64(narrow), 0) && !math.IsInf(wide, 0) {
			return fmt.Errorf("the value %g is too large for 32 bits", wide)
		}
		binary.NativeEndian.PutUint32(dst, math.Float32bits(narrow))
	}
	return nil
}

func widenPortable(dst, src []byte, bigEndian bool) {
	for ; len(src) >= 4; dst, src = dst[8:], src[4:] {
		bits := binary.LittleEndian.Uint32(src)
		if bigEndian {
			bits = binary.BigEndian.Uint32(src)
		}
		binary.NativeEndian.PutUint64(dst, math.Float64bits(float64(math.Float32frombits(bits))))
	}
}
