//go:build amd64 || arm64

package precision

// The kernels take this many words at a time.
const batch = 8

// infinity is the bits of a float32 infinity. Only a NaN has a larger magnitude.
const infinity = 0x7f800000

// A kernel permutes each 16 bytes as it loads them. Both processors are little-endian.
var (
	unchanged = [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	reverse4  = [16]byte{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12}
	reverse8  = [16]byte{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8}
)

func narrowVectors(dst, src []byte, bigEndian bool) (words int, finite bool) {
	words = len(src) / 8 &^ (batch - 1)
	if words == 0 || !hasVectors {
		return 0, true
	}
	permutation := &unchanged
	if bigEndian {
		permutation = &reverse8
	}
	var largest [4]uint32
	narrowKernel(&dst[0], &src[0], words, permutation, &largest)
	return words, max(largest[0], largest[1], largest[2], largest[3]) < infinity
}

func widenVectors(dst, src []byte, bigEndian bool) (words int) {
	words = len(src) / 4 &^ (batch - 1)
	if words == 0 || !hasVectors {
		return 0
	}
	permutation := &unchanged
	if bigEndian {
		permutation = &reverse4
	}
	widenKernel(&dst[0], &src[0], words, permutation)
	return words
}

// narrowKernel also leaves in largest the bits of the largest magnitude that each lane wrote.
// In both kernels, words is a positive multiple of batch.
//
//go:noescape
func narrowKernel(dst, src *byte, words int, permutation *[16]byte, largest *[4]uint32)

//go:noescape
func widenKernel(dst, src *byte, words int, permutation *[16]byte)
