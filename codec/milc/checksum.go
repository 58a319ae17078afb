package milc

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Checksum is MILC's pair of sums. Word k of the links, in the order of the
// file, is rotated left by k mod 29 for one and by k mod 31 for the other, and
// XORed in.
type Checksum struct{ Sum29, Sum31 uint32 }

// String returns both sums in hexadecimal, as a .info file has them.
func (c Checksum) String() string { return fmt.Sprintf("%x %x", c.Sum29, c.Sum31) }

func (c Checksum) xor(other Checksum) Checksum {
	return Checksum{c.Sum29 ^ other.Sum29, c.Sum31 ^ other.Sum31}
}

// Share is what some of the links add to the checksum.
type Share struct {
	Plain Checksum
	// Signed is the variant of about 1999, whose rotation copied the sign bit.
	// A reader accepts it, and a writer never stores it.
	Signed Checksum
}

// Combine returns the share of two disjoint parts of the links together.
func (s Share) Combine(other Share) Share {
	return Share{s.Plain.xor(other.Plain), s.Signed.xor(other.Signed)}
}

// Words that lie a period apart are rotated alike, so they can be XORed first.
const period = 29 * 31

// Sum returns the share of some whole 32-bit words, which begin offset bytes into the links.
func Sum(words []byte, offset int64, bigEndian bool) Share {
	// The signed variant treats negative words otherwise, so they are also folded apart.
	var all, negative [period]uint32
	for k := int(offset / 4 % period); len(words) >= 4; k = 0 {
		n := min(period-k, len(words)/4)
		done := foldVectors(all[k:k+n], negative[k:k+n], words, bigEndian)
		foldPortable(all[k+done:k+n], negative[k+done:k+n], words[4*done:], bigEndian)
		words = words[4*n:]
	}
	var s Share
	s.Plain.Sum29, s.Signed.Sum29 = rotateAll(&all, &negative, 29)
	s.Plain.Sum31, s.Signed.Sum31 = rotateAll(&all, &negative, 31)
	return s
}

// SumDoubles is Sum for GLU's doubles. There a word is the sum of the two halves of a number.
func SumDoubles(numbers []byte, offset int64, bigEndian bool) Share {
	words := make([]byte, len(numbers)/2)
	for at := 0; at+8 <= len(numbers); at += 8 {
		number := binary.LittleEndian.Uint64(numbers[at:])
		if bigEndian {
			number = bits.ReverseBytes64(number)
		}
		binary.LittleEndian.PutUint32(words[at/2:], uint32(number)+uint32(number>>32))
	}
	return Sum(words, offset/2, false)
}

// foldPortable XORs a word into each element of all, and into negative if its sign bit is set.
func foldPortable(all, negative []uint32, words []byte, bigEndian bool) {
	negative = negative[:len(all)]
	for i := range all {
		w := binary.LittleEndian.Uint32(words[4*i:])
		if bigEndian {
			w = bits.ReverseBytes32(w)
		}
		all[i] ^= w
		negative[i] ^= w & uint32(int32(w)>>31)
	}
}

// rotateAll finishes one of the two sums. A signed rotation keeps only the top
// bits of a negative word and fills the rest with ones, so it gives the same for
// the XOR of several such words as for each in turn.
func rotateAll(all, negative *[period]uint32, modulus int) (plain, signed uint32) {
	for shift := range modulus {
		var a, n uint32
		for k := shift; k < period; k += modulus {
			a, n = a^all[k], n^negative[k]
		}
		plain ^= bits.RotateLeft32(a, shift)
		signed ^= bits.RotateLeft32(a^n, shift) ^ uint32(int32(n)>>(32-shift))
	}
	return plain, signed
}
