//go:build !amd64 && !arm64

package gauge

func plaquettesSU3Vectors(int, []float64, *[Directions][]float64) (spatial, temporal float64, done int) {
	return 0, 0, 0
}

func rebuildSU3Vectors[W word]([]W) int { return 0 }

func departuresSU3Vectors([]float64) (square, lastRow float64, done int) { return 0, 0, 0 }

func windSU3Vectors(_, _ []float64) int { return 0 }
