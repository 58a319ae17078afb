package gauge

import "math"

// A Sum adds up many numbers without the rounding errors piling up, by Neumaier's
// method. openQCD refuses a file whose stored plaquette is off in the 14th digit.
type Sum struct{ sum, lost float64 }

// Add adds a number.
func (s *Sum) Add(x float64) {
	total := s.sum + x
	if math.Abs(s.sum) >= math.Abs(x) {
		s.lost += (s.sum - total) + x
	} else {
		s.lost += (x - total) + s.sum
	}
	s.sum = total
}

// Merge adds another sum.
func (s *Sum) Merge(other Sum) {
	s.Add(other.sum)
	s.lost += other.lost
}

// Value returns the sum.
func (s Sum) Value() float64 {
	if math.IsInf(s.sum, 0) { // the correction would turn it into NaN
		return s.sum
	}
	return s.sum + s.lost
}
