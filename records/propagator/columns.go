package propagator

import (
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// The functions here read nothing, so a Source without Storage tells what they would give.

// Vector returns one of the fermions or colour vectors that each site of a source holds.
func Vector(s field.Source, n int) field.Source {
	held := field.Holds(s.Description)
	if held.Count == 1 {
		return s
	}
	s.Storage = field.From(s.Storage, n*s.SiteSize()/held.Count)
	s.Description = reshaped(s.Description, spinsOf(s.Description), held.Colors, 1)
	return s
}

// Join puts vectors of one shape side by side on each site, in the widest of their precisions.
func Join(vectors []field.Source) field.Source {
	bits, joined := 0, sideBySide{}
	for _, v := range vectors {
		bits = max(bits, 8*v.Element.Word().Size())
	}
	first := field.WithFloat(vectors[0], bits)
	for _, v := range vectors {
		joined.parts = append(joined.parts, inByteOrder(field.WithFloat(v, bits), first.BigEndian))
	}
	joined.size = first.SiteSize()
	first.Storage, first.Description = joined, reshaped(first.Description, spinsOf(first.Description), field.Holds(first.Description).Colors, 1)
	return withCount(first, len(vectors))
}

// FromColumns makes a propagator of its columns. The source's spin is slower than its colour.
func FromColumns(columns []field.Source) (field.Source, error) {
	s := Join(columns)
	spins, colors := spinsOf(s.Description), field.Holds(s.Description).Colors
	s.Storage = gathered(s, placesInColumns(spins, colors))
	s.Description = reshaped(s.Description, spins, colors, 2)
	// A view may have turned the columns one by one, which leaves the source's index behind.
	return field.InBasis(s, s.Basis)
}

// ToColumns undoes FromColumns, but leaves the columns side by side.
func ToColumns(s field.Source) field.Source {
	spins, colors := spinsOf(s.Description), field.Holds(s.Description).Colors
	places := placesInColumns(spins, colors)
	inverse := make([]int, len(places))
	for whole, inColumns := range places {
		inverse[inColumns] = whole
	}
	s.Storage, s.Description = gathered(s, inverse), reshaped(s.Description, spins, colors, 1)
	return withCount(s, spins*colors)
}

// placesInColumns gives for each α, β, a, b its place among β, b, α, a.
func placesInColumns(spins, colors int) []int {
	places := make([]int, spins*spins*colors*colors)
	for at := range places {
		sinkSpin, sourceSpin := at/(spins*colors*colors), at/(colors*colors)%spins
		sinkColor, sourceColor := at/colors%colors, at%colors
		places[at] = ((sourceSpin*colors+sourceColor)*spins+sinkSpin)*colors + sinkColor
	}
	return places
}

// Named gives a whole propagator USQCD's datatype, and the sizes that readers test, in place of its writer's.
func Named(d field.Description) field.Description {
	return reshaped(d, spinsOf(d), field.Holds(d).Colors, 2)
}

// reshaped describes a vector (rank 1) or a propagator (rank 2) on the sites of d, by USQCD's name for it.
func reshaped(d field.Description, spins, colors, rank int) field.Description {
	name := []string{"ColorVector", "ColorMatrix"}[rank-1]
	d.Shape, d.Spins, d.Colors = slices.Repeat([]int{colors}, rank), 0, colors
	if spins > 1 {
		name = []string{"DiracFermion", "DiracPropagator"}[rank-1]
		d.Shape, d.Spins = append(slices.Repeat([]int{spins}, rank), d.Shape...), spins
	}
	d.Precision = map[int]string{4: "F", 8: "D"}[d.Element.Word().Size()]
	d.Datatype, d.Typesize, d.Datacount, d.Job = fmt.Sprintf("USQCD_%s%d_%s", d.Precision, colors, name), d.SiteSize(), 1, ""
	return d
}

func withCount(s field.Source, count int) field.Source {
	if count > 1 {
		s.Shape, s.Datacount = append([]int{count}, s.Shape...), count
	}
	return s
}

func inByteOrder(s field.Source, bigEndian bool) lattice.Storage {
	if s.BigEndian == bigEndian {
		return s.Storage
	}
	size := s.Element.Word().Size()
	return field.Changed(s.Storage, size, size, func(dst, src []byte) {
		lattice.SwapWords(src, size)
		copy(dst, src)
	})
}

// gathered takes the complex numbers of each site from the given places.
func gathered(s field.Source, places []int) lattice.Storage {
	site, narrow := s.SiteSize(), s.Element.Size() == 8
	return field.Changed(s.Storage, site, site, func(dst, src []byte) {
		for ; len(src) > 0; dst, src = dst[site:], src[site:] {
			if narrow {
				for to, from := range places {
					*(*[8]byte)(dst[8*to:]) = [8]byte(src[8*from:])
				}
				continue
			}
			for to, from := range places {
				*(*[16]byte)(dst[16*to:]) = [16]byte(src[16*from:])
			}
		}
	})
}

// sideBySide is Storage whose sites have size bytes from each part.
type sideBySide struct {
	parts []lattice.Storage
	size  int
}

func (s sideBySide) Fetch(dst []byte, m lattice.Move) {
	for start, end := m.Skip, m.Skip+m.Size; start < end; {
		part := m
		part.Skip = start % s.size
		part.Size = min(end-start, s.size-part.Skip)
		s.parts[start/s.size].Fetch(dst[start-m.Skip:], part)
		start += part.Size
	}
}
