package gauge

import (
	"math"
	"math/cmplx"
	"slices"
	"unsafe"
)

// Project puts whole links of float64 words, in the host's order, into the group. It returns the
// largest change of an entry, which is NaN if one is not finite. A link that is all zero, as at an
// open boundary, stays so.
//
// It does what MILC does: each leading row loses its parts along the rows before
// and is normalised, and the other rows are rebuilt from those.
func (g Group) Project(links []byte) (change float64) {
	const wordSize, entrySize = 8, 16
	before, partner := make([]complex128, g.N*g.N), make([]complex128, g.N)
	for data := range slices.Chunk(links, g.N*g.N*entrySize) {
		link := unsafe.Slice((*complex128)(unsafe.Pointer(&data[0])), g.N*g.N)
		if !slices.ContainsFunc(link, func(z complex128) bool { return z != 0 }) {
			continue
		}
		copy(before, link)
		for i := range g.Rows() {
			row := link[i*g.N:][:g.N]
			for earlier := range slices.Chunk(link[:i*g.N], g.N) {
				removePart(row, earlier)
				if g.Symplectic {
					removePart(row, partnerOf(earlier, partner))
				}
			}
			normalise(row)
		}
		g.Rebuild(data, wordSize)
		for i, z := range link {
			d := z - before[i]
			change = max(change, real(d)*real(d)+imag(d)*imag(d))
		}
	}
	return math.Sqrt(change)
}

// removePart makes row orthogonal to unit, whose norm is 1.
func removePart(row, unit []complex128) {
	var overlap complex128
	for k, z := range unit {
		overlap += cmplx.Conj(z) * row[k]
	}
	for k, z := range unit {
		row[k] -= overlap * z
	}
}

func normalise(row []complex128) {
	var norm2 float64
	for _, z := range row {
		norm2 += real(z)*real(z) + imag(z)*imag(z)
	}
	scale := 1 / math.Sqrt(norm2)
	for k, z := range row {
		row[k] = complex(real(z)*scale, imag(z)*scale)
	}
}

// partnerOf fills partner with the row (−conj b, conj a) that the row (a, b) implies in Sp(N).
func partnerOf(row, partner []complex128) []complex128 {
	half := len(row) / 2
	for k := range half {
		partner[k], partner[half+k] = -cmplx.Conj(row[half+k]), cmplx.Conj(row[k])
	}
	return partner
}
