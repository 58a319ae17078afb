package measure

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dustin/go-humanize"
	"github.com/edsrzf/mmap-go"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// maxSliceBytes is the limit on a time slice of links in double precision. 192³ sites of SU(3) fit.
const maxSliceBytes = 4 << 30

// UnitarityTolerance is the largest departure from unitarity that rounding explains.
const UnitarityTolerance = 1e-4

// Links measures an input that must be a gauge field. Progress is as for [Field].
func Links(ctx context.Context, in Input, progress func(bytes int64)) (Gauge, error) {
	if _, isGauge := field.LinksOf(in.Description); !isGauge {
		return Gauge{}, errs.Invalidf("expected a gauge field, found %s data of shape %v", in.Element, in.Shape)
	}
	result, err := Field(ctx, in, progress)
	if err != nil {
		return Gauge{}, err
	}
	return *result.Gauge, nil
}

// A tally is the sums over some sites of a gauge field.
type tally struct {
	magnitudes
	spatial, temporal, trace gauge.Sum
	unitarity                float64
}

func (t *tally) merge(other tally) {
	t.magnitudes.merge(other.magnitudes)
	t.spatial.Merge(other.spatial)
	t.temporal.Merge(other.temporal)
	t.trace.Merge(other.trace)
	t.unitarity = max(t.unitarity, other.unitarity)
}

// measureLinks holds two time slices. As each piece of a slice arrives, and is in
// the cache, it completes the plaquettes of the same sites in the slice before.
// At the end the first slice is read again, to close the lattice in time.
func measureLinks(ctx context.Context, numbers *numbers, progress func(int64)) (Result, error) {
	n, nt := numbers.Shape[2], int64(numbers.Extents[3])
	siteWords, sliceWords := int64(gauge.Directions*2*n*n), numbers.words/nt
	memory, err := allocateSlices(sliceWords)
	if err != nil {
		return Result{}, err
	}
	defer memory.Unmap() //nolint:errcheck // anonymous memory has nothing to lose
	words := unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), 2*sliceWords)
	before, arriving := gauge.Slice{N: n, Extents: [3]int(numbers.Extents), Links: words[:sliceWords]}, words[sliceWords:]
	var total tally
	var norms []float64
	for t := range nt + 1 {
		var slice tally
		err := inOrder(ctx, sliceWords, wholeSites(siteWords), func(room *scratch, from, to int64) (part tally, err error) {
			piece := arriving[from:to]
			if err := numbers.read(piece, t%nt*sliceWords+from, room); err != nil {
				return part, err
			}
			if t < nt {
				part.magnitudes, part.trace, part.unitarity = magnitudesOf(piece, true), gauge.Traces(n, piece), gauge.Unitarity(n, piece)
			}
			if t > 0 {
				part.spatial, part.temporal = before.Plaquettes(arriving, int(from/siteWords), int(to/siteWords))
			}
			return part, nil
		}, func(part tally, words int64) {
			slice.merge(part)
			if t > 0 {
				numbers.report(progress, words)
			}
		})
		if err != nil {
			return Result{}, err
		}
		total.merge(slice)
		if t < nt && nt <= MaxSlices {
			norms = append(norms, slice.norm2.Value())
		}
		before.Links, arriving = arriving, before.Links
	}
	result := total.result()
	result.SliceNorms, result.Gauge = norms, total.means(n, numbers.Extents.Volume())
	result.Gauge.OpenBoundary = result.Largest > 0 && timeLinksAreZero(n, arriving) // it now holds the last slice
	return result, nil
}

// allocateSlices asks the kernel, so that a lack of memory is an error and not a crash,
// and so that a mount gives the memory back at once.
func allocateSlices(sliceWords int64) (mmap.MMap, error) {
	size := humanize.IBytes(8 * uint64(sliceWords))
	if sliceWords > maxSliceBytes/8 {
		return nil, errs.Invalidf("a time slice takes %s in double precision, more than the limit of %s", size, humanize.IBytes(maxSliceBytes))
	}
	memory, err := mmap.MapRegion(nil, int(2*8*sliceWords), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("the plaquette needs two time slices of %s each: %w", size, err)
	}
	preferHugePages(memory)
	return memory, nil
}

func (t tally) means(n int, volume int64) *Gauge {
	if t.notFinite > 0 {
		nan := math.NaN()
		return &Gauge{Plaquette: nan, Spatial: nan, Temporal: nan, LinkTrace: nan, Unitarity: nan}
	}
	all, traces := t.spatial, float64(n)*float64(volume)
	all.Merge(t.temporal)
	return &Gauge{
		Plaquette: all.Value() / (6 * traces), Spatial: t.spatial.Value() / (3 * traces), Temporal: t.temporal.Value() / (3 * traces),
		LinkTrace: t.trace.Value() / (gauge.Directions * traces), Unitarity: t.unitarity,
		colors: float64(n), plaquettes: 6 * float64(volume),
	}
}

func timeLinksAreZero(n int, slice []float64) bool {
	for site := range slices.Chunk(slice, gauge.Directions*2*n*n) {
		if slices.ContainsFunc(site[len(site)-2*n*n:], func(x float64) bool { return x != 0 }) {
			return false
		}
	}
	return true
}
