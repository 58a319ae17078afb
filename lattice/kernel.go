package lattice

import (
	"crypto/subtle"
	"encoding/binary"
)

// The three kernels. Each processor's file has a vector form of each, which does
// as much as it can and says how much that was. The portable forms do the rest.

// SwapWords reverses the bytes of each word.
func SwapWords(data []byte, wordSize int) {
	swapPortable(data[swapVectors(data, wordSize):], wordSize)
}

// xorInto XORs rows that are each as long as dst into it.
func xorInto(dst, rows []byte) {
	if n := xorVectors(dst, rows); n < len(dst) {
		for ; len(rows) > 0; rows = rows[len(dst):] {
			subtle.XORBytes(dst[n:], dst[n:], rows[n:len(dst)])
		}
	}
}

// copyStrided copies size bytes from every stride of src to every pitch of dst.
// Both end with their last site.
func copyStrided(dst, src []byte, pitch, stride, size, count int) {
	if !copyVectors(dst, src, pitch, stride, size, count) {
		copyPortable(dst, src, pitch, stride, size)
	}
}

func swapPortable(data []byte, wordSize int) {
	switch wordSize {
	case 2:
		for ; len(data) >= 2; data = data[2:] {
			data[0], data[1] = data[1], data[0]
		}
	case 4:
		for ; len(data) >= 4; data = data[4:] {
			binary.LittleEndian.PutUint32(data, binary.BigEndian.Uint32(data))
		}
	case 8:
		for ; len(data) >= 8; data = data[8:] {
			binary.LittleEndian.PutUint64(data, binary.BigEndian.Uint64(data))
		}
	}
}

// Fixed sizes spare the smallest sites a call each.
func copyPortable(dst, src []byte, pitch, stride, size int) {
	switch size {
	case 4:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			*(*[4]byte)(dst[d:]) = [4]byte(src[s:])
		}
	case 8:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			*(*[8]byte)(dst[d:]) = [8]byte(src[s:])
		}
	default:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			copy(dst[d:d+size], src[s:])
		}
	}
}
