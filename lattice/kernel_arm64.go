package lattice

func swapVectors(data []byte, wordSize int) int {
	n := len(data) &^ 31
	switch {
	case n == 0:
		return 0
	case wordSize == 4:
		swap4NEON(&data[0], n)
	case wordSize == 8:
		swap8NEON(&data[0], n)
	default:
		return 0
	}
	return n
}

// In both, n is a positive multiple of 32.

//go:noescape
func swap4NEON(data *byte, n int)

//go:noescape
func swap8NEON(data *byte, n int)

// The standard library's XOR and copy are vectorised here already.

func xorVectors(_, _ []byte) int { return 0 }

func copyVectors(_, _ []byte, _, _, _, _ int) bool { return false }
