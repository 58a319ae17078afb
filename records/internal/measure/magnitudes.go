package measure

import (
	"math"

	"github.com/qiofs/qiofs/lattice/gauge"
)

// magnitudes is what is measured of any numbers.
type magnitudes struct {
	norm2     gauge.Sum
	largest   float64
	notFinite int64
}

func (m *magnitudes) merge(other magnitudes) {
	m.norm2.Merge(other.norm2)
	m.largest = max(m.largest, other.largest)
	m.notFinite += other.notFinite
}

func (m magnitudes) result() Result {
	return Result{Norm2: m.norm2.Value(), Largest: m.largest, NotFinite: m.notFinite}
}

// magnitudesOf works with squares, which is fast. Where those are not finite,
// or too small to trust, it looks at the numbers one by one.
func magnitudesOf(words []float64, isComplex bool) (m magnitudes) {
	const runWords, tiny = 1024, 1e-290
	for len(words) > 0 {
		run := words[:min(len(words), runWords)]
		sum, largest := squares(run, isComplex)
		if isFinite(sum) && largest > tiny {
			m.norm2.Add(sum)
			m.largest = max(m.largest, math.Sqrt(largest))
		} else {
			m.addEach(run, isComplex)
		}
		words = words[len(run):]
	}
	return m
}

func (m *magnitudes) addEach(words []float64, isComplex bool) {
	for i := 0; i < len(words); i++ {
		re, im := words[i], 0.0
		if isComplex {
			i++
			im = words[i]
		}
		switch {
		case re == 0 && im == 0:
		case isFinite(re) && isFinite(im):
			m.norm2.Add(re*re + im*im)
			m.largest = max(m.largest, math.Hypot(re, im))
		default:
			m.notFinite++
		}
	}
}

// squares returns the sum of the squared magnitudes, and the largest of them.
func squares(words []float64, isComplex bool) (sum, largest float64) {
	if !isComplex {
		for _, x := range words {
			sum += x * x
			if x*x > largest {
				largest = x * x
			}
		}
		return sum, largest
	}
	sum, largest, done := complexSquaresVectors(words)
	rest, largestOfRest := complexSquaresPortable(words[done:])
	return sum + rest, max(largest, largestOfRest)
}

func complexSquaresPortable(words []float64) (sum, largest float64) {
	for ; len(words) >= 2; words = words[2:] {
		square := words[0]*words[0] + words[1]*words[1]
		sum += square
		if square > largest {
			largest = square
		}
	}
	return sum, largest
}
