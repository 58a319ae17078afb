package nersc

import "golang.org/x/sys/cpu"

var (
	asStored = [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	reversed = [16]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
)

// sumVectors sums as many bytes as it can, and says how many that was.
func sumVectors(words []byte, bigEndian bool) (sum uint32, done int) {
	n := len(words) &^ 63
	switch {
	case n == 0 || !cpu.X86.HasAVX2:
		return 0, 0
	case bigEndian:
		return sumAVX2(&words[0], n, &reversed), n
	default:
		return sumAVX2(&words[0], n, &asStored), n
	}
}

// sumAVX2 permutes each 16 of n bytes and adds the words. n is a positive multiple of 64.
//
//go:noescape
func sumAVX2(words *byte, n int, permutation *[16]byte) uint32
