package milc

import "golang.org/x/sys/cpu"

var (
	asStored = [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	reversed = [16]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
)

// foldVectors does as much of foldPortable's work as it can, and says how many words that was.
func foldVectors(all, negative []uint32, words []byte, bigEndian bool) int {
	n := len(all) &^ 15
	switch {
	case n == 0 || !cpu.X86.HasAVX2:
		return 0
	case bigEndian:
		foldAVX2(&all[0], &negative[0], &words[0], n, &reversed)
	default:
		foldAVX2(&all[0], &negative[0], &words[0], n, &asStored)
	}
	return n
}

// foldAVX2 permutes each 16 bytes before it folds them. n is a positive multiple of 16 words.
//
//go:noescape
func foldAVX2(all, negative *uint32, words *byte, n int, permutation *[16]byte)
