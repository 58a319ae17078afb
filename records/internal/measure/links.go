package measure

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"unsafe"

	"github.com/dustin/go-humanize"
	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// UnitarityTolerance is the largest departure from a group that rounding explains.
const UnitarityTolerance = 1e-4

// Gauge is what is measured of links. Its numbers are NaN if one of theirs is not finite.
type Gauge struct {
	// Plaquette is the mean of Re tr / N round all elementary squares, so the unit field gives 1.
	// Spatial and Temporal are the means over the planes without time and with it.
	Plaquette, Spatial, Temporal float64
	// LinkTrace is the mean of Re tr U / N.
	LinkTrace float64
	// Polyakov is the mean over space of tr / N of the product of the time links.
	Polyakov complex128
	// Unitarity is the largest magnitude of an entry of U U† − 1. Links that are all zero are left out.
	Unitarity float64
	// Special says that the determinants are 1. It means nothing for links that are not unitary.
	Special bool
	// OpenBoundary says that the time links of the last slice are all zero.
	OpenBoundary bool
	// ZeroStart says that the links of the first slice are all zero, in some direction.
	ZeroStart bool
	// StrayZeros counts the links that are all zero, and are part of neither.
	StrayZeros int64

	evidence evidence
	// moment weighs the traces at some sites by their places, so that it changes if the field is moved.
	moment float64
}

// OpenPlaquette is the plaquette of a field with an OpenBoundary as HiRep takes it: over
// the squares that exist, with half the weight for the spatial ones at both ends.
func (g Gauge) OpenPlaquette() float64 { return g.evidence.openPlaquette() }

// SameField reports whether two measurements are of the same links, whatever their formats and precisions.
// Then their plaquettes differ by at most 1e-6.
func (g Gauge) SameField(other Gauge) bool {
	apart := max(math.Abs(g.Plaquette-other.Plaquette), math.Abs(g.Spatial-other.Spatial), math.Abs(g.LinkTrace-other.LinkTrace),
		math.Abs(g.moment-other.moment), cmplx.Abs(g.Polyakov-other.Polyakov))
	return g.evidence.size == other.evidence.size && apart <= 1e-6
}

// Links measures an input that must be a gauge field.
func Links(ctx context.Context, in Input) (Gauge, error) {
	if !isGauge(in.Description) {
		return Gauge{}, errs.Invalidf("expected a gauge field, found %s data of shape %v", in.Element, in.Shape)
	}
	result, err := measureLinks(ctx, in)
	if err != nil {
		return Gauge{}, err
	}
	return *result.Gauge, nil
}

// A tally is the sums over some sites of a gauge field.
type tally struct {
	magnitudes
	spatial, temporal, trace gauge.Sum
	bounded                  gauge.Sum // temporal, if unit links followed the slice; only for the last
	unitarity, lastRow       float64
	moment                   float64
	zeros                    [gauge.Directions]int64
	varies                   bool // the spatial links are not those of a fixed boundary
}

// A stripeTally has a tally for each slice of a stripe.
type stripeTally [stripeSlices]tally

func (t *tally) merge(other *tally) {
	t.magnitudes.merge(other.magnitudes)
	t.spatial.Merge(other.spatial)
	t.temporal.Merge(other.temporal)
	t.trace.Merge(other.trace)
	t.moment += other.moment
	t.unitarity, t.lastRow = max(t.unitarity, other.unitarity), max(t.lastRow, other.lastRow)
	for mu, count := range other.zeros {
		t.zeros[mu] += count
	}
	t.varies = t.varies || other.varies
}

// addEvidence adds what any claimed plaquette is judged by.
func (s *stripes) addEvidence(to *tally, line gauge.Line, t int) {
	to.addPlaquettes(line)
	if t == s.nt-1 {
		line.Ahead[2] = s.unitLine()
		_, temporal := line.Plaquettes()
		to.bounded.Merge(temporal)
	}
}

func (t *tally) addPlaquettes(line gauge.Line) {
	spatial, temporal := line.Plaquettes()
	t.spatial.Merge(spatial)
	t.temporal.Merge(temporal)
	for mu, count := range gauge.Zeros(line.N, line.Links) {
		t.zeros[mu] += count
	}
	t.varies = t.varies || !gauge.IsFixed(line.N, line.Links)
}

func (t *tally) addDepartures(line gauge.Line) {
	unitarity, lastRow := gauge.Departures(line.N, line.Links)
	t.unitarity, t.lastRow = max(t.unitarity, unitarity), max(t.lastRow, lastRow)
}

// measureLinks finishes the stripes of some slices before it begins the next, since the time links must be multiplied in order.
func measureLinks(ctx context.Context, in Input) (Result, error) {
	s, err := stripesOf(in)
	if err != nil {
		return Result{}, err
	}
	loops, err := newPolyakovLoops(s)
	if err != nil {
		return Result{}, err
	}
	defer loops.memory.Unmap() //nolint:errcheck // anonymous memory has nothing to lose
	var total tally
	var norms []float64
	g, parts := &Gauge{evidence: s.noEvidence()}, make([]stripeTally, s.across)
	for first := 0; first < s.count(); first += s.across {
		err := parallel.Each(ctx, int64(s.across), func(i int64) error {
			parts[i] = stripeTally{}
			return s.walk(ctx, first+int(i), func(line gauge.Line, number, t int) {
				part := &parts[i][t%stripeSlices]
				s.addEvidence(part, line, t)
				part.magnitudes.merge(magnitudesOf(line.Links, true))
				part.trace.Merge(gauge.Traces(s.n, line.Links))
				part.moment += s.momentOf(line, number, t)
				part.addDepartures(line)
				loops.wind(line, number, t)
			})
		})
		if err != nil {
			return Result{}, err
		}
		for i := range parts {
			g.evidence.add(s.testimonyOf(first+i, &parts[i]))
		}
		_, _, firstT, count := s.bounds(first)
		for t := range count {
			var slice tally
			for i := range parts {
				slice.merge(&parts[i][t])
			}
			total.merge(&slice)
			g.addSlice(s, firstT+t, &slice)
			if s.nt <= MaxSlices {
				norms = append(norms, slice.norm2.Value())
			}
			s.advance(ctx, s.words/int64(s.nt))
		}
	}
	g.finish(s, &total, loops.mean())
	result := total.result()
	result.SliceNorms, result.Gauge = norms, g
	return result, nil
}

// momentOf takes the site whose x is its z, which is the same site if the two are exchanged.
func (s *stripes) momentOf(line gauge.Line, number, t int) float64 {
	y, z, siteWords := number%s.ny, number/s.ny, s.lineWords/s.nx
	if z >= s.nx {
		return 0
	}
	return math.Sin(float64(1+z+2*y+4*t)) * gauge.Traces(s.n, line.Links[z*siteWords:][:siteWords]).Value()
}

func (g *Gauge) addSlice(s *stripes, t int, slice *tally) {
	for mu, count := range slice.zeros {
		switch whole := count == int64(s.nx*s.ny*s.nz); {
		case whole && t == s.nt-1 && mu == gauge.Directions-1:
			g.OpenBoundary = true
		case whole && t == 0 && s.nt > 1:
			g.ZeroStart = true
		default:
			g.StrayZeros += count
		}
	}
}

func (g *Gauge) finish(s *stripes, total *tally, polyakov complex128) {
	traces := float64(s.n) * float64(s.Extents.Volume())
	g.Plaquette, g.Spatial, g.Temporal = g.evidence.plaquette(), total.spatial.Value()/(3*traces), total.temporal.Value()/(3*traces)
	g.LinkTrace, g.moment = total.trace.Value()/(gauge.Directions*traces), total.moment/float64(gauge.Directions*s.n*min(s.nx, s.nz)*s.ny*s.nt)
	g.Polyakov, g.Unitarity, g.Special = polyakov, total.unitarity, total.lastRow <= UnitarityTolerance
	g.OpenBoundary = g.OpenBoundary && total.largest > 0
	if total.notFinite > 0 {
		nan := math.NaN()
		g.Plaquette, g.Spatial, g.Temporal, g.LinkTrace, g.Unitarity, g.Polyakov = nan, nan, nan, nan, nan, complex(nan, nan)
	}
}

// maxLoopBytes is the limit on one matrix for each point in space. 300³ points of SU(3) fit.
const maxLoopBytes = 4 << 30

// polyakovLoops holds, for each point in space, the product of its time links so far.
type polyakovLoops struct {
	memory   mmap.MMap
	products []float64
	n        int
}

// newPolyakovLoops asks the kernel, so that a lack of memory is an error and not a
// crash, and so that a mount gives the memory back at once.
func newPolyakovLoops(s *stripes) (*polyakovLoops, error) {
	words := s.words / int64(s.nt) / gauge.Directions
	size := humanize.IBytes(8 * uint64(words))
	if words > maxLoopBytes/8 {
		return nil, errs.Invalidf("the time links of a slice take %s, more than the limit of %s", size, humanize.IBytes(maxLoopBytes))
	}
	memory, err := mmap.MapRegion(nil, int(8*words), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("the Polyakov loop needs %s: %w", size, err)
	}
	return &polyakovLoops{memory, unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), words), s.n}, nil
}

func (p *polyakovLoops) wind(line gauge.Line, number, t int) {
	size, words := 2*p.n*p.n, len(line.Links)/gauge.Directions
	products := p.products[number*words:][:words]
	if t > 0 {
		line.Wind(products)
		return
	}
	for at := 0; at < words; at += size {
		copy(products[at:at+size], line.Links[gauge.Directions*(at+size)-size:])
	}
}

func (p *polyakovLoops) mean() complex128 {
	var sum complex128
	size := 2 * p.n * p.n
	for at := 0; at < len(p.products); at += size {
		for i := at; i < at+size; i += 2 * (p.n + 1) {
			sum += complex(p.products[i], p.products[i+1])
		}
	}
	return sum / complex(float64(len(p.products)/size*p.n), 0)
}
