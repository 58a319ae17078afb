//go:build !amd64 && !arm64

package lattice

func swapVectors([]byte, int) int { return 0 }

func xorVectors(_, _ []byte) int { return 0 }

func copyVectors(_, _ []byte, _, _, _, _ int) bool { return false }
