// Package measure computes numbers from a field: its norm, the plaquette of a
// gauge field, the difference of two fields. It also judges what files claim of them.
//
// It streams. A field is cut into pieces whose size does not depend on the machine,
// all cores work on them, and their sums are added in order. So the result has
// the same bits on any number of cores. Progress goes to the context, in the source's bytes.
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
	// does that, to verify what is read. Nil verifies nothing.
	Fill func(dst []byte, read func()) error
	// GParity marks the directions across whose boundary links are conjugated.
	GParity [gauge.Directions]bool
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

// Field measures any field.
func Field(ctx context.Context, in Input) (Result, error) {
	if isGauge(in.Description) {
		return measureLinks(ctx, in)
	}
	numbers, err := numbersOf(in)
	if err != nil {
		return Result{}, err
	}
	return measureNorms(ctx, numbers)
}

func isGauge(d field.Description) bool {
	_, isLinks := field.LinksOf(d)
	return isLinks
}

// measureNorms needs no neighbours, so its pieces pay no heed to sites or slices.
func measureNorms(ctx context.Context, numbers *numbers) (Result, error) {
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
		numbers.advance(ctx, words)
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
