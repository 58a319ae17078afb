//go:build !amd64 && !arm64

package lattice

func swapVectors([]byte, int) int { return 0 }
