package propagator

import (
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// The functions here read nothing, so a Source without Storage tells what they would give.

// OneVector describes one of the fermions or colour vectors that each site of a record holds.
func OneVector(d field.Description) field.Description { return reshaped(d, 1) }

// Join puts the vectors of records that are alike side by side on each site, in the widest of their precisions.
func Join(records []field.Source) field.Source {
	bits, count, size, joined := 0, 0, 0, sideBySide{}
	for _, r := range records {
		bits = max(bits, 8*r.Element.Word().Size())
	}
	first := field.WithFloat(records[0], bits)
	for _, r := range records {
		r = field.WithFloat(r, bits)
		count, size = count+field.Holds(r.Description).Count, size+r.SiteSize()
		joined.parts, joined.ends = append(joined.parts, inByteOrder(r, first.BigEndian)), append(joined.ends, size)
	}
	return field.Source{Description: withCount(OneVector(first.Description), count), Storage: joined, BigEndian: first.BigEndian}
}

// fromVectors makes a propagator whose column k is vector columns[k] of a site. In k, the source's spin is slower than its colour.
func fromVectors(s field.Source, columns []int) (field.Source, error) {
	places := placesInColumns(s.Description)
	for at, place := range places {
		places[at] = columns[place/len(columns)]*len(columns) + place%len(columns)
	}
	s.Storage, s.Description = gathered(s, places), Named(s.Description)
	// A view may have turned the columns one by one, which leaves the source's index behind.
	return field.InBasis(s, s.Basis)
}

// ToColumns puts a propagator's columns side by side on each site, with the source's colour fastest.
func ToColumns(s field.Source) field.Source {
	places := placesInColumns(s.Description)
	inverse := make([]int, len(places))
	for whole, inColumns := range places {
		inverse[inColumns] = whole
	}
	s.Storage, s.Description = gathered(s, inverse), withCount(OneVector(s.Description), columnsOf(s.Description))
	return s
}

// placesInColumns gives for each α, β, a, b its place among β, b, α, a.
func placesInColumns(d field.Description) []int {
	spins, colors := Spins(d), field.Holds(d).Colors
	places := make([]int, spins*spins*colors*colors)
	for at := range places {
		sinkSpin, sourceSpin := at/(spins*colors*colors), at/(colors*colors)%spins
		sinkColor, sourceColor := at/colors%colors, at%colors
		places[at] = ((sourceSpin*colors+sourceColor)*spins+sinkSpin)*colors + sinkColor
	}
	return places
}

// Named gives a whole propagator USQCD's datatype, and the sizes that readers test, in place of its writer's.
func Named(d field.Description) field.Description { return reshaped(d, 2) }

// reshaped describes a vector (rank 1) or a propagator (rank 2) on the sites of d, by USQCD's name for it.
func reshaped(d field.Description, rank int) field.Description {
	spins, colors := Spins(d), field.Holds(d).Colors
	name := []string{"ColorVector", "ColorMatrix"}[rank-1]
	d.Shape, d.Spins, d.Colors = slices.Repeat([]int{colors}, rank), 0, colors
	if spins > 1 {
		name = []string{"DiracFermion", "DiracPropagator"}[rank-1]
		d.Shape, d.Spins = append(slices.Repeat([]int{spins}, rank), d.Shape...), spins
	}
	d.Precision = map[int]string{4: "F", 8: "D"}[d.Element.Word().Size()]
	d.Datatype, d.Typesize, d.Datacount, d.Job = fmt.Sprintf("USQCD_%s%d_%s", d.Precision, colors, name), d.SiteSize(), 1, ""
	if spins == 2 { // USQCD has no name for it
		d.Datatype = QUDAName(d)
	}
	return d
}

// QUDAName returns QUDA's datatype for vectors of a precision, spins and colours.
func QUDAName(d field.Description) string {
	return fmt.Sprintf("QUDA_%sNs%dNc%d_ColorSpinorField", d.Precision, d.Spins, d.Colors)
}

func withCount(d field.Description, count int) field.Description {
	if count > 1 {
		d.Shape, d.Datacount = append([]int{count}, d.Shape...), count
	}
	return d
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
	before, after, narrow := s.SiteSize(), len(places)*s.Element.Size(), s.Element.Size() == 8
	return field.Changed(s.Storage, before, after, func(dst, src []byte) {
		for ; len(src) > 0; dst, src = dst[after:], src[before:] {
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

// sideBySide is Storage whose sites are those of its parts, one after another.
type sideBySide struct {
	parts []lattice.Storage
	ends  []int // of each part within a site
}

func (s sideBySide) Fetch(dst []byte, m lattice.Move) {
	n, _ := slices.BinarySearch(s.ends, m.Skip+1)
	for start, end := m.Skip, m.Skip+m.Size; start < end; n++ {
		part := m
		part.Skip, part.Size = start, min(end, s.ends[n])-start
		if n > 0 {
			part.Skip -= s.ends[n-1]
		}
		s.parts[n].Fetch(dst[start-m.Skip:], part)
		start += part.Size
	}
}
