package lattice

import "golang.org/x/sys/cpu"

var (
	reverse4 = [16]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
	reverse8 = [16]byte{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8}
)

func swapVectors(data []byte, wordSize int) int {
	n := len(data) &^ 63
	switch {
	case n == 0 || !cpu.X86.HasAVX2:
		return 0
	case wordSize == 4:
		shuffleAVX2(&data[0], n, &reverse4)
	case wordSize == 8:
		shuffleAVX2(&data[0], n, &reverse8)
	default:
		return 0
	}
	return n
}

// shuffleAVX2 permutes each 16 of n bytes. n is a positive multiple of 64.
//
//go:noescape
func shuffleAVX2(data *byte, n int, permutation *[16]byte)
