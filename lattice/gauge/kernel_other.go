//go:build !amd64 && !arm64

package gauge

const hasVectors = false

func loopsSU3Vectors(int, []float64, []float64, []float64, []float64) float64 {
	panic("no vector kernels")
}

func rebuildSU3Vectors[W word]([]W) int { return 0 }

func unitaritySU3Vectors([]float64) (square float64, done int) { return 0, 0 }
