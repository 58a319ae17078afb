package gauge

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func (m matrix) dagger() matrix {
	result := identity(len(m))
	for i := range m {
		for j := range m {
			result[i][j] = cmplx.Conj(m[j][i])
		}
	}
	return result
}

func (m matrix) trace() (sum float64) {
	for i := range m {
		sum += real(m[i][i])
	}
	return sum
}

func TestSumsFollowTheFormulas(t *testing.T) {
	for _, n := range []int{2, 3, 4} {
		for _, extents := range [][3]int{{3, 2, 4}, {1, 1, 1}, {run + 3, 1, 2}, {run + 4, 2, 1}} {
			random, sites := rand.New(rand.NewPCG(7, 0)), extents[0]*extents[1]*extents[2]
			links := make([]matrix, 2*sites*Directions)
			for i := range links {
				links[i] = randomElement(SU(n), random)
			}
			u := func(x [4]int, step, mu int) matrix {
				if step >= 0 {
					x[step]++
				}
				return links[(x[0]%extents[0]+extents[0]*(x[1]%extents[1]+extents[1]*(x[2]%extents[2]+extents[2]*x[3])))*Directions+mu]
			}
			var want [3]float64 // spatial, temporal, trace
			for site := range sites {
				x := [4]int{site % extents[0], site / extents[0] % extents[1], site / extents[0] / extents[1]}
				for nu := range Directions {
					want[2] += u(x, -1, nu).trace()
					for mu := range nu {
						want[nu/3] += u(x, -1, mu).times(u(x, mu, nu)).times(u(x, nu, mu).dagger()).times(u(x, -1, nu).dagger()).trace()
					}
				}
			}
			slice, next := Slice{N: n, Extents: extents, Links: flatten(links[:sites*Directions]...)}, flatten(links[sites*Directions:]...)
			// The cut falls inside a line.
			spatial, temporal := slice.Plaquettes(next, 0, sites/3+1)
			moreSpatial, moreTemporal := slice.Plaquettes(next, sites/3+1, sites)
			spatial.Merge(moreSpatial)
			temporal.Merge(moreTemporal)
			trace := Traces(n, slice.Links)
			for i, got := range []Sum{spatial, temporal, trace} {
				if !(math.Abs(got.Value()-want[i]) < 1e-12) {
					t.Errorf("SU(%d) on %v: sum %d is %v, not %v", n, extents, i, got.Value(), want[i])
				}
			}
		}
	}
}

func TestUnitarity(t *testing.T) {
	for _, n := range []int{1, 2, 3, 4} {
		links := flatten(identity(n), identity(n), identity(n))
		clear(links[:2*n*n])
		if got, _ := Departures(n, links); got != 0 {
			t.Errorf("N = %d: %g for a zero link and unit links", n, got)
		}
		links[0] = 5e-324 // as small as 1 with its bytes reversed
		if got, _ := Departures(n, links); got != 1 {
			t.Errorf("N = %d: %g for a link that is nearly zero", n, got)
		}
		links[2*n*n+1] = 2 // |1 + 2i|² − 1
		if got := Unitarity(n, links); got != 4 {
			t.Errorf("N = %d: %g, not 4", n, got)
		}
	}
}

func TestAPhaseShowsInTheLastRow(t *testing.T) {
	for _, n := range []int{2, 3, 4} {
		for at := range 3 {
			random := rand.New(rand.NewPCG(8, 0))
			links := []matrix{randomElement(SU(n), random), randomElement(SU(n), random), randomElement(SU(n), random)}
			if _, lastRow := Departures(n, flatten(links...)); lastRow > 1e-14 {
				t.Errorf("SU(%d) is off by %g", n, lastRow)
			}
			phase := identity(n)
			phase[0][0] = cmplx.Rect(1, 0.1)
			links[at] = links[at].times(phase)
			if unitarity, lastRow := Departures(n, flatten(links...)); unitarity > 1e-14 || lastRow < 0.03 {
				t.Errorf("U(%d), link %d: %g and %g", n, at, unitarity, lastRow)
			}
		}
	}
}

func TestWindMultipliesByTheTimeLink(t *testing.T) {
	for _, n := range []int{2, 3, 9} {
		random := rand.New(rand.NewPCG(9, 0))
		m := make([]matrix, 2*Directions+2)
		for i := range m {
			m[i] = randomElement(SU(n), random)
		}
		got := flatten(m[8], m[9])
		Line{N: n, Links: flatten(m[:8]...)}.Wind(got)
		for i, want := range flatten(m[8].times(m[3]), m[9].times(m[7])) {
			if !(math.Abs(got[i]-want) < 1e-14) {
				t.Fatalf("N = %d: word %d is %v, not %v", n, i, got[i], want)
			}
		}
	}
}

func TestSumLosesNothing(t *testing.T) {
	var sum Sum
	for range 1 << 20 {
		sum.Add(0.1)
	}
	if sum.Value() != 0.1*(1<<20) {
		t.Errorf("%.17g", sum.Value())
	}
}
