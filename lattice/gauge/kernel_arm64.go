package gauge

import "unsafe"

// The kernels for SU(3). kernel_amd64.go says what each does.

func plaquettesSU3Vectors(count int, here []float64, ahead *[Directions][]float64) (spatial, temporal float64, done int) {
	spatial, temporal = plaquettesBy(3, count, here, ahead, func(_ int, a, b, c, d []complex128) float64 {
		return loopsNEON(&a[0], &b[0], &c[0], &d[0], (len(a)+27)/36)
	})
	return spatial, temporal, count
}

func rebuildSU3Vectors[W word](links []W) int {
	count, start := len(links)/18, unsafe.Pointer(unsafe.SliceData(links))
	switch {
	case count == 0:
	case unsafe.Sizeof(links[0]) == 4:
		rebuild32NEON(start, count)
	default:
		rebuild64NEON(start, count)
	}
	return count
}

func departuresSU3Vectors([]float64) (square, lastRow float64, done int) { return 0, 0, 0 }

func windSU3Vectors(_, _ []float64) int { return 0 }

// Every count is positive.

//go:noescape
func loopsNEON(a, b, c, d *complex128, sites int) float64

//go:noescape
func rebuild32NEON(links unsafe.Pointer, count int)

//go:noescape
func rebuild64NEON(links unsafe.Pointer, count int)
