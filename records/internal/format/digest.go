package format

import (
	"errors"
	"hash/crc32"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// A Share is what some bytes add to a checksum. Each Digest uses the words as it
// likes, and the zero Share is that of no bytes. Being a plain value, a share can
// be saved and added up elsewhere.
type Share [4]uint32

// ShareOf returns the Share that holds a SciDAC checksum.
func ShareOf(sum lattice.Checksum) Share { return Share{sum.A, sum.B} }

// Checksum is the inverse of ShareOf.
func (s Share) Checksum() lattice.Checksum { return lattice.Checksum{A: s[0], B: s[1]} }

// Xor combines the shares of the checksums that are sums modulo 2.
func (s Share) Xor(other Share) Share {
	return Share{s[0] ^ other[0], s[1] ^ other[1], s[2] ^ other[2], s[3] ^ other[3]}
}

// A Digest is a format's checksum over a record's stored bytes. Shares add up in
// any order, so that threads and hosts can split the work.
type Digest interface {
	// Sum returns the share of data, which lies at a multiple of 8 bytes in a part.
	Sum(part int, offset int64, data []byte) Share
	Add(a, b Share) Share
	// Check compares the sum of all shares with what the file says. It returns
	// ErrUnchecked, whatever the total, if the file says nothing.
	Check(total Share) error
}

// ErrUnchecked is the verdict on a record that has no checksum.
var ErrUnchecked = errors.New("no checksum is stored")

// Unchecked is the Digest of a format that has none. Its shares only show whether bytes changed between two reads.
type Unchecked struct{}

// Sum implements Digest.
func (Unchecked) Sum(_ int, _ int64, data []byte) Share {
	return Share{crc32.ChecksumIEEE(data)}
}

// Add implements Digest.
func (Unchecked) Add(a, b Share) Share { return a.Xor(b) }

// Check implements Digest.
func (Unchecked) Check(Share) error { return ErrUnchecked }

// Total reads all of a record that lies in one part, and adds up its shares.
func Total(digest Digest, data disk.Span) (total Share) {
	for block := range parallel.BlockCount(data.Length) {
		at := block * parallel.BlockSize
		data.Use(at, parallel.BlockLength(block, data.Length), func(bytes []byte) { total = digest.Add(total, digest.Sum(0, at, bytes)) })
	}
	return total
}
