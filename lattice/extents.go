package lattice

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxDimensions = 8
	maxVolume     = 1 << 40
)

// Extents are the lengths of a lattice, or of a grid of nodes, x first.
type Extents []int

// ParseExtents reads "4,4,4,8", "4x4x4x8", "4.4.4.8" or "4 4 4 8".
func ParseExtents(text string) (Extents, error) {
	var extents Extents
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, fmt.Errorf("extents %.80q: expected whole numbers such as 4,4,4,8", text)
		}
		extents = append(extents, n)
		if len(extents) > maxDimensions {
			break
		}
	}
	return extents, extents.Validate()
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",xX×.", r) }

// Validate checks for 1 to 8 positive extents, and at most 2⁴⁰ sites.
func (e Extents) Validate() error {
	if len(e) == 0 || len(e) > maxDimensions {
		return fmt.Errorf("extents %q: a lattice has 1 to %d dimensions", e, maxDimensions)
	}
	volume := int64(1)
	for _, n := range e {
		if n < 1 {
			return fmt.Errorf("extents %s: each must be at least 1", e)
		}
		if int64(n) > maxVolume/volume {
			return fmt.Errorf("extents %s: more than the limit of 2^40 sites", e)
		}
		volume *= int64(n)
	}
	return nil
}

// Volume returns the number of sites.
func (e Extents) Volume() int64 {
	volume := int64(1)
	for _, n := range e {
		volume *= int64(n)
	}
	return volume
}

// Rank returns the lexicographic index of the site at coords.
func (e Extents) Rank(coords []int) int64 {
	var rank int64
	for d := len(e) - 1; d >= 0; d-- {
		rank = rank*int64(e[d]) + int64(coords[d])
	}
	return rank
}

// Coords fills coords with the coordinates of the site of the given rank.
func (e Extents) Coords(rank int64, coords []int) {
	for d, n := range e {
		coords[d], rank = int(rank%int64(n)), rank/int64(n)
	}
}

// String returns the form "4,4,4,8".
func (e Extents) String() string {
	fields := make([]string, len(e))
	for d, n := range e {
		fields[d] = strconv.Itoa(n)
	}
	return strings.Join(fields, ",")
}

// Box is a hypercube of sites. Both bounds are inclusive.
type Box struct{ Lower, Upper []int }

// Box returns the box that holds the whole lattice.
func (e Extents) Box() Box {
	box := Box{Lower: make([]int, len(e)), Upper: make([]int, len(e))}
	for d, n := range e {
		box.Upper[d] = n - 1
	}
	return box
}

// Extents returns the lengths of the box's sides.
func (b Box) Extents() Extents {
	extents := make(Extents, len(b.Lower))
	for d := range extents {
		extents[d] = b.Upper[d] - b.Lower[d] + 1
	}
	return extents
}

// String returns the form "0,0,0,5..3,5,1,5".
func (b Box) String() string { return Extents(b.Lower).String() + ".." + Extents(b.Upper).String() }

func (b Box) liesIn(lattice Extents) bool {
	if len(b.Lower) != len(lattice) || len(b.Upper) != len(lattice) {
		return false
	}
	for d, n := range lattice {
		if b.Lower[d] < 0 || b.Lower[d] > b.Upper[d] || b.Upper[d] >= n {
			return false
		}
	}
	return true
}
