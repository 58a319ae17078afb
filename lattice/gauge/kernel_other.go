//go:build !amd64 && !arm64

package gauge

const hasVectors = false

func loopsSU3Vectors(int, []float64, []float64, []float64, []float64) float64 {
	panic("no vector kernels")
}

func rebuildSU3Vectors[W word]([]W) int { return 0 }

func departuresSU3Vectors([]float64) (square, lastRow float64, done int) { return 0, 0, 0 }

func windSU3Vectors(_, _ []float64) (done bool) { return false }
