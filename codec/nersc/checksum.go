package nersc

import "encoding/binary"

// Sum returns the share of the checksum that some whole 32-bit words of the
// stored links make up. The checksum is the sum of the words modulo 2³², so
// shares add. It cannot see words that changed places.
func Sum(words []byte, bigEndian bool) uint32 {
	sum, done := sumVectors(words, bigEndian)
	return sum + sumPortable(words[done:], bigEndian)
}

// sumPortable adds two words at a time. A carry out of the lower word would spoil
// the upper, so the upper is summed apart.
func sumPortable(words []byte, bigEndian bool) uint32 {
	var lower, upper uint64
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
		for ; len(words) >= 16; words = words[16:] {
			a, b := binary.BigEndian.Uint64(words), binary.BigEndian.Uint64(words[8:])
			lower, upper = lower+a+b, upper+a>>32+b>>32
		}
	} else {
		for ; len(words) >= 16; words = words[16:] {
			a, b := binary.LittleEndian.Uint64(words), binary.LittleEndian.Uint64(words[8:])
			lower, upper = lower+a+b, upper+a>>32+b>>32
		}
	}
	sum := uint32(lower + upper)
	for ; len(words) >= 4; words = words[4:] {
		sum += order.Uint32(words)
	}
	return sum
}
