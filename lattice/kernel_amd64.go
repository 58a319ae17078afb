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

func xorVectors(dst, rows []byte) int {
	n := len(dst) &^ 63
	if n == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	xorAVX2(&dst[0], &rows[0], n, len(dst), len(rows)/len(dst))
	return n
}

// xorAVX2 XORs the first n bytes of count rows, which begin stride apart, into dst.
// n is a positive multiple of 64.
//
//go:noescape
func xorAVX2(dst, rows *byte, n, stride, count int)

func copyVectors(dst, src []byte, pitch, stride, size, count int) bool {
	if size < 16 || !cpu.X86.HasAVX2 {
		return false
	}
	ahead := prefetchDistance/size + 1
	if stride > longStride {
		ahead = min(ahead, 4)
	}
	copyAVX2(&dst[0], &src[0], pitch, stride, size, count, ahead*stride)
	return true
}

const (
	// The processor does not foresee a strided read, so the kernel asks for this many bytes ahead.
	prefetchDistance = 1024
	// Strides this long cross the lattice in a few sites, and what lies past the end is not wanted next.
	longStride = 64 << 10
)

// copyAVX2 copies count sites of 16 bytes or more, and prefetches the source from ahead bytes on.
//
//go:noescape
func copyAVX2(dst, src *byte, pitch, stride, size, count, ahead int)
