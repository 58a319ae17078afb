package measure

import (
	"fmt"
	"math"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/internal/format"
)

// marks are what some stripe of a gauge field has shown.
type marks uint32

const (
	startVaries  marks = 1 << iota // the first slice is not a fixed boundary
	middleVaries                   // nor does the middle one look like one
	startNotZero                   // the first slice has a spatial link that is not zero
	endNotOpen                     // the last slice has a time link that is not zero
	flawed                         // a link is not unitary, or is zero away from the ends
	allMarks     = flawed<<1 - 1
)

// A testimony is what one stripe adds to the evidence.
type testimony struct {
	sum   float64 // as in evidence
	ends  float64 // likewise, or its gain if it shows endNotOpen: the ends are of no use then
	marks marks
}

// share packs a testimony into 128 bits. The marks take the lowest bits of ends,
// which changes that number by far less than any tolerance.
func (t testimony) share() format.Share {
	sum, ends := math.Float64bits(t.sum), math.Float64bits(t.ends)&^uint64(allMarks)|uint64(t.marks)
	return format.Share{uint32(sum), uint32(sum >> 32), uint32(ends), uint32(ends >> 32)}
}

func testimonyIn(s format.Share) testimony {
	number := func(low, high uint32) float64 { return math.Float64frombits(uint64(high)<<32 | uint64(low)) }
	return testimony{number(s[0], s[1]), number(s[2], s[3]), marks(s[2]) & allMarks}
}

func (s *stripes) testimonyOf(stripe int, parts *stripeTally) (found testimony) {
	_, planes, firstT, count := s.bounds(stripe)
	sites := int64(s.nx * s.ny * planes)
	mark := func(m marks, shown bool) {
		if shown {
			found.marks |= m
		}
	}
	var sum gauge.Sum
	for i := range count {
		part, first, last := &parts[i], firstT+i == 0, firstT+i == s.nt-1
		sum.Merge(part.spatial)
		sum.Merge(part.temporal)
		if first || last {
			found.ends += part.spatial.Value()
		}
		spatialZeros := part.zeros[0] + part.zeros[1] + part.zeros[2]
		mark(startVaries, first && part.varies)
		mark(middleVaries, firstT+i == s.nt/2 && part.varies)
		mark(startNotZero, first && spatialZeros < 3*sites)
		mark(endNotOpen, last && part.zeros[3] < sites)
		mark(flawed, part.unitarity > UnitarityTolerance || !first && (spatialZeros > 0 || !last && part.zeros[3] > 0))
	}
	if found.sum = sum.Value(); found.marks&endNotOpen != 0 {
		found.ends = parts[count-1].bounded.Value() - parts[count-1].temporal.Value()
	}
	return found
}

// A size is all that two equal fields must have in common.
type size struct {
	colors, slices int
	volume         int64
}

// evidence is what a claimed plaquette is judged by.
type evidence struct {
	size
	sum   gauge.Sum // of Re tr over all planes
	ends  float64   // the spatial planes of the first slice and the last
	gain  float64   // to the sum, if the last time links led to unit links and not to the first slice
	marks marks
}

func (s *stripes) noEvidence() evidence { return evidence{size: size{s.n, s.nt, s.Extents.Volume()}} }

func (e *evidence) add(t testimony) {
	e.sum.Add(t.sum)
	e.marks |= t.marks
	if t.marks&endNotOpen != 0 {
		e.gain += t.ends
	} else {
		e.ends += t.ends
	}
}

func (e evidence) squares() float64 { return 6 * float64(e.volume) }

func (e evidence) plaquette() float64 { return e.sum.Value() / (e.squares() * float64(e.colors)) }

func (e evidence) openPlaquette() float64 {
	return (e.sum.Value() - e.ends/2) / (e.squares() * float64(e.colors)) * float64(e.slices) / float64(e.slices-1)
}

// boundedPlaquette is what openQCD claims with open-SF boundaries and no background
// field: a slice of unit links follows the last, and its spatial planes count too.
func (e evidence) boundedPlaquette() float64 {
	return e.plaquette() + e.gain/(e.squares()*float64(e.colors)) + 0.5/float64(e.slices)
}

// weigh judges a claim's plaquette. The reason is the cause that the data shows, or "".
func (e evidence) weigh(c format.Claim) (_ Standing, reason string) {
	claim, plaquette := *c.Plaquette, e.plaquette()
	switch {
	case holds(claim, plaquette, c.Exact), e.marks&endNotOpen == 0 && holds(claim, e.openPlaquette(), c.Exact):
		return Holds, ""
	case holds(claim, plaquette, false):
		return Wrong, "The writer may have summed in single precision. But a few spoilt links change the plaquette just as little."
	case e.showsFixedBoundary(c):
		return Excused, "The first time slice is a boundary of the Schrödinger functional, and the claim counts links at the other end that the file does not store."
	case holds(claim, e.boundedPlaquette(), c.Exact):
		return Holds, ""
	case c.Exact, math.Abs(plaquette) < 100*printedTolerance: // any small number would fit
	case holds(claim/e.squares(), plaquette, false):
		return Excused, "The claim is exactly 6 × volume times the plaquette, the sum instead of the mean, as early CL2QCD wrote it."
	case holds(claim/float64(e.colors), plaquette, false):
		return Excused, fmt.Sprintf("The claim is exactly %d times the plaquette, so its writer did not divide by the number of colours.", e.colors)
	case holds(1-claim, plaquette, false):
		return Excused, "The claim is exactly 1 less the plaquette, which is the action."
	}
	return Wrong, ""
}

// showsFixedBoundary reports whether the first slice is fixed, no link is spoilt,
// and the claim is off by no more than the missing boundary can explain.
func (e evidence) showsFixedBoundary(c format.Claim) bool {
	slices := (*c.Plaquette - e.plaquette()) * float64(e.slices) // the excess, in slices of unit links
	switch {
	case e.marks&(startVaries|flawed) != 0 || !(math.Abs(slices) <= 3):
		return false
	case e.marks&startNotZero == 0:
		return c.UnusedSlice
	default:
		// In a cold start every slice looks like a boundary. There openQCD adds the spatial planes of the other end.
		return e.marks&middleVaries != 0 || slices > 0.5-printedTolerance
	}
}
