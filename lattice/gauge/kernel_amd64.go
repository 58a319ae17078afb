package gauge

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The kernels for SU(3). Each processor's file has the same functions.

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// loopsSU3Vectors is loops, where hasVectors is true.
func loopsSU3Vectors(count int, a, b, c, d []float64) float64 {
	return loopsAVX2(&a[0], &b[0], &c[0], &d[0], count)
}

// rebuildSU3Vectors does as many links as it can, and says how many that was.
func rebuildSU3Vectors[W word](links []W) int {
	pairs, start := len(links)/36, unsafe.Pointer(unsafe.SliceData(links))
	switch {
	case pairs == 0 || !hasVectors:
		return 0
	case unsafe.Sizeof(links[0]) == 4:
		rebuild32AVX2(start, pairs)
	default:
		rebuild64AVX2(start, pairs)
	}
	return 2 * pairs
}

// departuresSU3Vectors is Departures, with the unitarity squared, over as many words as it can do.
func departuresSU3Vectors(links []float64) (square, lastRow float64, done int) {
	pairs := len(links) / 36
	if pairs == 0 || !hasVectors {
		return 0, 0, 0
	}
	square, lastRow = departuresAVX2(&links[0], pairs)
	return square, lastRow, 36 * pairs
}

// windSU3Vectors is windPortable, if it can be.
func windSU3Vectors(products, links []float64) (done bool) {
	if sites := len(products) / 18; hasVectors {
		windAVX2(&products[0], &links[:72*sites-54][0], sites)
	}
	return hasVectors
}

// Every count is positive.

//go:noescape
func loopsAVX2(a, b, c, d *float64, sites int) float64

//go:noescape
func rebuild32AVX2(links unsafe.Pointer, pairs int)

//go:noescape
func rebuild64AVX2(links unsafe.Pointer, pairs int)

//go:noescape
func departuresAVX2(links *float64, pairs int) (square, lastRow float64)

//go:noescape
func windAVX2(products, links *float64, sites int)
