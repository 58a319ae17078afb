package lattice

import (
	"fmt"
	"hash/crc32"
	"math/bits"
)

// Checksum is the SciDAC checksum of some sites. Each site's big-endian bytes
// give a CRC-32, which is rotated by the site's rank and XORed into both sums,
// so the order of sites does not matter.
type Checksum struct{ A, B uint32 }

// Combine returns the checksum of two disjoint parts of a field together.
func (c Checksum) Combine(other Checksum) Checksum { return Checksum{c.A ^ other.A, c.B ^ other.B} }

// String returns both sums in hexadecimal.
func (c Checksum) String() string { return fmt.Sprintf("%x %x", c.A, c.B) }

func (c *Checksum) add(crc uint32, rank int64) {
	c.A ^= bits.RotateLeft32(crc, int(rank%periodA))
	c.B ^= bits.RotateLeft32(crc, int(rank%periodB))
}

// partialCRC returns a share of a site's CRC-32, such that the shares of all its
// parts XOR to the whole. The first part carries the CRC's two inversions.
func partialCRC(part []byte, before, after int) uint32 {
	if before == 0 {
		return ^appendZeros(^crc32.ChecksumIEEE(part), after)
	}
	return appendZeros(^crc32.Update(^uint32(0), crc32.IEEETable, part), after)
}

// appendZeros advances a CRC register over n zero bytes: it multiplies by x^(8n).
func appendZeros(register uint32, n int) uint32 {
	const xToThe8 = 1 << (31 - 8)
	for power := uint32(xToThe8); n > 0; n, power = n/2, multiply(power, power) {
		if n%2 == 1 {
			register = multiply(register, power)
		}
	}
	return register
}

// multiply takes the product of two polynomials modulo the CRC's. Bit 31 is x⁰.
func multiply(a, b uint32) uint32 {
	var product uint32
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ crc32.IEEE*(b&1)
	}
	return product
}
