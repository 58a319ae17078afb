package lattice

import "encoding/binary"

// swapWords reverses the bytes of each word. The processor's swapVectors does
// what it can, and says how many bytes that was.
func swapWords(data []byte, wordSize int) {
	swapPortable(data[swapVectors(data, wordSize):], wordSize)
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

// copyStrided copies size bytes from every stride of src to every pitch of dst.
// Both end with their last site. Fixed sizes spare small sites a call each.
func copyStrided(dst, src []byte, pitch, stride, size int) {
	switch size {
	case 4:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			*(*[4]byte)(dst[d:]) = [4]byte(src[s:])
		}
	case 8:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			*(*[8]byte)(dst[d:]) = [8]byte(src[s:])
		}
	case 24:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			to, from := (*[24]byte)(dst[d:]), (*[24]byte)(src[s:])
			*(*[16]byte)(to[:]), *(*[8]byte)(to[16:]) = [16]byte(from[:]), [8]byte(from[16:])
		}
	default:
		for d, s := 0, 0; s < len(src); d, s = d+pitch, s+stride {
			copy(dst[d:d+size], src[s:])
		}
	}
}
