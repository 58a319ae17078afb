// Package gauge does arithmetic on the links of a gauge field. It knows nothing of files.
//
// A link is an N × N matrix of complex numbers, row by row, each number its real
// part and then its imaginary part. A site holds one link for each direction, x first.
//
// Files often leave out the rows of a link that follow from the others.
// [Group.Rebuild] puts them back, and [Group.RebuildError] tells whether they may be left out.
package gauge

import (
	"fmt"
	"unsafe"
)

// A Group is SU(N), or Sp(N) if it is symplectic. Its matrices are N × N either way.
type Group struct {
	N          int
	Symplectic bool
}

// SU returns the group SU(n).
func SU(n int) Group { return Group{N: n} }

// Sp returns the group Sp(n). n is even.
func Sp(n int) Group { return Group{N: n, Symplectic: true} }

// String returns the form "SU(3)".
func (g Group) String() string {
	if g.Symplectic {
		return fmt.Sprintf("Sp(%d)", g.N)
	}
	return fmt.Sprintf("SU(%d)", g.N)
}

// Rows returns how many leading rows determine a matrix of the group.
func (g Group) Rows() int {
	if g.Symplectic {
		return g.N / 2
	}
	return g.N - 1
}

// A word is the real or the imaginary part of a number.
type word interface{ float32 | float64 }

// wordsOf shows bytes in the host's order as words. The processors that qiofs
// runs on do not mind if they are unaligned, as a NERSC file's are.
func wordsOf[W word](data []byte) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(W(0))))
}
