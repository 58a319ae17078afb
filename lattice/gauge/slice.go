package gauge

import (
	"math"
	"unsafe"
)

// Directions is the number of links at a site.
const Directions = 4

// run is how many sites are added plainly before the result goes into a [Sum].
// Their links and their neighbours stay in the cache from one plane to the next.
const run = 32

// A Slice is the links of one time slice, with the sites in rank order.
type Slice struct {
	N       int    // a link is N × N
	Extents [3]int // x, y, z
	Links   []float64
}

// Plaquettes adds up Re tr U(x,μ) U(x+μ,ν) U(x+ν,μ)† U(x,ν)† over the sites of
// rank from up to to: over the three spatial planes, and over the three with time.
// next is the links of the following slice, of which only those same sites are read.
func (s Slice) Plaquettes(next []float64, from, to int) (spatial, temporal Sum) {
	const t = Directions - 1
	nx, link := s.Extents[0], 2*s.N*s.N
	at := func(links []float64, site, mu int) []float64 { return links[(site*Directions+mu)*link:] }
	for site := from; site < to; {
		// The sites of a run have their neighbours in runs too. The last site of a row does not.
		count := max(1, min(run, to-site, nx-1-site%nx))
		ahead := s.neighbours(site)
		for mu := range t {
			for nu := mu + 1; nu < t; nu++ {
				spatial.Add(loops(s.N, count,
					at(s.Links, site, mu), at(s.Links, ahead[mu], nu), at(s.Links, site, nu), at(s.Links, ahead[nu], mu)))
			}
			temporal.Add(loops(s.N, count,
				at(s.Links, site, mu), at(s.Links, ahead[mu], t), at(s.Links, site, t), at(next, site, mu)))
		}
		site += count
	}
	return spatial, temporal
}

// neighbours returns the rank of the next site in each spatial direction, wrapping round.
func (s Slice) neighbours(site int) (ahead [3]int) {
	step := 1
	for mu, extent := range s.Extents {
		ahead[mu] = site + step
		if site/step%extent == extent-1 {
			ahead[mu] -= step * extent
		}
		step *= extent
	}
	return ahead
}

// loops adds up Re tr (a b) (c d)† over count sites. Each argument begins with its link of the first site.
func loops(n, count int, a, b, c, d []float64) float64 {
	length := ((count-1)*Directions + 1) * 2 * n * n
	a, b, c, d = a[:length], b[:length], c[:length], d[:length]
	if n == 3 && hasVectors {
		return loopsSU3Vectors(count, a, b, c, d)
	}
	return loopsPortable(n, complexesOf(a), complexesOf(b), complexesOf(c), complexesOf(d))
}

func loopsPortable(n int, a, b, c, d []complex128) (sum float64) {
	for at := 0; at < len(a); at += Directions * n * n {
		trace := 0.0
		for row := at; row < at+n*n; row += n {
			rowA, rowC := a[row:][:n], c[row:][:n]
			for column := at; column < at+n; column++ {
				var ab, cd complex128
				for k := range rowA {
					ab += rowA[k] * b[column+k*n]
					cd += rowC[k] * d[column+k*n]
				}
				trace += real(ab)*real(cd) + imag(ab)*imag(cd)
			}
		}
		sum += trace
	}
	return sum
}

// Traces adds up Re tr U over links of n × n.
func Traces(n int, links []float64) (sum Sum) {
	size := 2 * n * n
	for len(links) > 0 {
		some, plain := links[:min(len(links), run*size)], 0.0
		for at := 0; at < len(some); at += size {
			trace := 0.0
			for i := at; i < at+size; i += 2 * (n + 1) {
				trace += some[i]
			}
			plain += trace
		}
		sum.Add(plain)
		links = links[len(some):]
	}
	return sum
}

// Unitarity returns the largest magnitude of an entry of U U† − 1, over links of n × n.
// It leaves out links that are all zero, as those across an open boundary are, and entries that are NaN.
func Unitarity(n int, links []float64) float64 {
	square, done := 0.0, 0
	if n == 3 {
		square, done = unitaritySU3Vectors(links)
	}
	return math.Sqrt(max(square, unitarityPortable(n, complexesOf(links[done:]))))
}

// unitarityPortable returns the square.
func unitarityPortable(n int, links []complex128) (worst float64) {
	for ; len(links) > 0; links = links[n*n:] {
		if isZero(links[:n*n]) {
			continue
		}
		for i := range n {
			for j := range i + 1 {
				var entry complex128
				other := links[j*n:][:n]
				for k, z := range links[i*n:][:n] {
					entry += z * complex(real(other[k]), -imag(other[k]))
				}
				if i == j {
					entry = complex(real(entry)-1, 0)
				}
				if squared(entry) > worst {
					worst = squared(entry)
				}
			}
		}
	}
	return worst
}

func isZero(link []complex128) bool {
	for _, z := range link {
		if z != 0 {
			return false
		}
	}
	return true
}

func complexesOf(words []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2)
}
