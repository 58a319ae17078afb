//go:build !amd64

package measure

func complexSquaresVectors([]float64) (sum, largest float64, done int) { return 0, 0, 0 }
