package qcdml

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// A Cksum is the checksum of the POSIX cksum command, which QCDml calls
// crcCheckSum. It is not zlib's CRC. The zero Cksum is ready for use.
//
// The polynomial is zlib's, but the bits of each byte are taken from the other end.
// Mirroring them lets the processor's own CRC instructions do the work.
type Cksum struct {
	mirrored uint32
	length   uint64
}

// Write adds bytes. It never fails.
func (c *Cksum) Write(data []byte) (int, error) {
	buffer := make([]byte, min(len(data), 16<<10))
	for rest := data; len(rest) > 0; {
		piece := buffer[:copy(buffer, rest)]
		mirror(piece)
		c.mirrored = ^crc32.Update(^c.mirrored, crc32.IEEETable, piece)
		rest = rest[len(piece):]
	}
	c.length += uint64(len(data))
	return len(data), nil
}

// Sum32 returns the checksum of the bytes so far.
func (c *Cksum) Sum32() uint32 {
	closed := *c
	length := binary.LittleEndian.AppendUint64(nil, c.length)[:(bits.Len64(c.length)+7)/8]
	_, _ = closed.Write(length) // never fails
	return ^bits.Reverse32(closed.mirrored)
}

// mirror reverses the bits of each byte.
func mirror(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		binary.BigEndian.PutUint64(data, bits.Reverse64(binary.LittleEndian.Uint64(data)))
	}
	for i, b := range data {
		data[i] = bits.Reverse8(b)
	}
}
