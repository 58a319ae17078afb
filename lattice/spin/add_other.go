//go:build !amd64

package spin

func addVectors[F float32 | float64](_, _, _ []F, _, _ F, _, _ int) bool { return false }
