package gauge

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The kernels for SU(3). Each processor's file has the same functions.

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// plaquettesSU3Vectors adds up the plaquettes of as many of count sites as it can, and says how many that was.
// here holds the sites, and ahead their neighbours; in x, only that of the last one.
func plaquettesSU3Vectors(count int, here []float64, ahead *[Directions][]float64) (spatial, temporal float64, done int) {
	if done = count &^ 1; done == 0 || !hasVectors {
		return 0, 0, 0
	}
	last := ahead[0]
	if done < count {
		last = here[72*done:]
	}
	start := func(links []float64) *float64 { return &links[:72*done][0] }
	spatial, temporal = plaquettesAVX2(start(here), &last[:72][0], start(ahead[1]), start(ahead[2]), start(ahead[3]), done/2)
	return spatial, temporal, done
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

// windSU3Vectors does as many sites as it can, and says how many that was.
func windSU3Vectors(products, links []float64) int {
	pairs := len(products) / 36
	if pairs == 0 || !hasVectors {
		return 0
	}
	windAVX2(&products[0], &links[:144*pairs-54][0], pairs)
	return 2 * pairs
}

// Every count is positive.

//go:noescape
func plaquettesAVX2(here, last, y, z, t *float64, pairs int) (spatial, temporal float64)

//go:noescape
func rebuild32AVX2(links unsafe.Pointer, pairs int)

//go:noescape
func rebuild64AVX2(links unsafe.Pointer, pairs int)

//go:noescape
func departuresAVX2(links *float64, pairs int) (square, lastRow float64)

//go:noescape
func windAVX2(products, links *float64, pairs int)
