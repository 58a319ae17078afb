// Package measure computes numbers from a field: its norm, the plaquette of a
// gauge field, the difference of two fields.
//
// It streams. A field is cut into pieces whose size does not depend on the machine,
// all cores work on them, and their sums are added in order. So the result has
// the same bits on any number of cores.
package measure

import (
	"context"
	"math"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/field"
)

// MaxSlices is the most time slices whose norms are kept.
const MaxSlices = 1 << 20

// An Input is a field to measure.
type Input struct {
	field.Source
	// Fill runs each read of the Source, which fills dst. A stored record's Ledger
	// does that, to verify what is read. Nil means a plain guard.
	Fill func(dst []byte, read func()) error
}

// A Result is what is measured of a field. A complex number counts as one number.
type Result struct {
	// Norm2 and Largest are the sum of the squared magnitudes and the largest magnitude, of the finite numbers.
	Norm2, Largest float64
	// NotFinite counts the numbers with a part that is NaN or infinite.
	NotFinite int64
	// SliceNorms is Norm2 for each time slice that the record holds. Time is the last axis.
	// It is nil for data without sites, and past [MaxSlices].
	SliceNorms []float64
	// Gauge is nil unless the field is a gauge field.
	Gauge *Gauge
}

// Gauge is what is measured of links. All of it is NaN if one of their numbers is not finite.
type Gauge struct {
	// Plaquette is the mean of Re tr / N round all elementary squares, so the unit field gives 1.
	// Spatial and Temporal are the means over the planes without time and with it.
	Plaquette, Spatial, Temporal float64
	// LinkTrace is the mean of Re tr U / N.
	LinkTrace float64
	// Unitarity is the largest magnitude of an entry of U U† − 1. Links that are all zero are left out.
	Unitarity float64
	// OpenBoundary says that the time links of the last slice are all zero.
	OpenBoundary bool

	// Some programs store the sum over these instead of the mean.
	colors, plaquettes float64
}

// Field measures any field. Progress may be nil; it is told of the source's bytes as they are done.
func Field(ctx context.Context, in Input, progress func(bytes int64)) (Result, error) {
	numbers, err := numbersOf(in)
	if err != nil {
		return Result{}, err
	}
	if _, isGauge := field.LinksOf(in.Description); isGauge {
		return measureLinks(ctx, numbers, progress)
	}
	return measureNorms(ctx, numbers, progress)
}

// measureNorms needs no neighbours, so its pieces pay no heed to sites or slices.
func measureNorms(ctx context.Context, numbers *numbers, progress func(int64)) (Result, error) {
	type part struct {
		firstSlice int64
		slices     []magnitudes
	}
	count := int64(1)
	if field.HasSites(numbers.Description) {
		extents := field.BoxOf(numbers.Description).Extents()
		count = int64(extents[len(extents)-1])
	}
	kept := field.HasSites(numbers.Description) && count <= MaxSlices
	if !kept {
		count = 1
	}
	sliceWords, sums := numbers.words/count, make([]gauge.Sum, count)
	var total magnitudes
	err := inOrder(ctx, numbers.words, pieceWords, func(room *scratch, from, to int64) (part, error) {
		words := room.words[:to-from]
		if err := numbers.read(words, from, room); err != nil {
			return part{}, err
		}
		p := part{firstSlice: from / sliceWords}
		for len(words) > 0 {
			n := min(int64(len(words)), sliceWords-from%sliceWords)
			p.slices = append(p.slices, magnitudesOf(words[:n], numbers.isComplex()))
			words, from = words[n:], from+n
		}
		return p, nil
	}, func(p part, words int64) {
		for i, m := range p.slices {
			total.merge(m)
			sums[p.firstSlice+int64(i)].Merge(m.norm2)
		}
		numbers.report(progress, words)
	})
	result := total.result()
	if kept {
		for _, sum := range sums {
			result.SliceNorms = append(result.SliceNorms, sum.Value())
		}
	}
	return result, err
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
