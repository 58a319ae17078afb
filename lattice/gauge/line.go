package gauge

import (
	"slices"
	"unsafe"
)

// Directions is the number of links at a site. The last is time.
const Directions = 4

// run is how many sites are added plainly before the result goes into a [Sum].
// Their links and their neighbours stay in the cache from one plane to the next.
const run = 32

// A Line is the sites that differ only in x, with their neighbours.
type Line struct {
	N     int // a link is N × N
	Links []float64
	// Ahead holds the links of the next line in y, in z and in t.
	Ahead [Directions - 1][]float64
	// Conjugated marks the directions in which a step crosses a G-parity boundary,
	// beyond which links are complex conjugates. In x that is the last site's step.
	Conjugated [Directions]bool
}

// Plaquettes adds up Re tr U(x,μ) U(x+μ,ν) U(x+ν,μ)† U(x,ν)† over the sites:
// over the three spatial planes, and over the three with time.
func (l Line) Plaquettes() (spatial, temporal Sum) {
	link := 2 * l.N * l.N
	site := Directions * link
	ahead := [Directions][]float64{l.Links[:site], l.Ahead[0], l.Ahead[1], l.Ahead[2]}
	for mu, crosses := range l.Conjugated {
		if crosses {
			ahead[mu] = conjugated(ahead[mu])
		}
	}
	for at := 0; at < len(l.Links); {
		// The last site's neighbour in x is the first, so it is a run of its own.
		count, next := min(run, (len(l.Links)-at)/site-1), ahead
		if count == 0 {
			count = 1
		} else {
			next[0] = l.Links[at+site:]
		}
		here := l.Links[at:]
		for nu := 1; nu < Directions; nu++ {
			next[nu] = next[nu][at:]
			sum := &spatial
			if nu == Directions-1 {
				sum = &temporal
			}
			for mu := range nu {
				sum.Add(loops(l.N, count, here[mu*link:], next[mu][nu*link:], here[nu*link:], next[nu][mu*link:]))
			}
		}
		at += count * site
	}
	return spatial, temporal
}

func conjugated(links []float64) []float64 {
	links = slices.Clone(links)
	for i := 1; i < len(links); i += 2 {
		links[i] = -links[i]
	}
	return links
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

// Wind multiplies each site's product of time links, from the right, by the site's
// time link. Once round the lattice, that gives the Polyakov loops.
func (l Line) Wind(products []float64) {
	size := l.N * l.N
	links := l.Links[(Directions-1)*2*size:]
	if l.N == 3 && windSU3Vectors(products, links) {
		return
	}
	windPortable(l.N, complexesOf(products), complexesOf(links))
}

func windPortable(n int, products, links []complex128) {
	var room [8]complex128
	before := slices.Grow(room[:0], n)[:n]
	for site := range len(products) / (n * n) {
		link := links[site*Directions*n*n:][:n*n]
		for row := range n {
			after := products[(site*n+row)*n:][:n]
			copy(before, after)
			for column := range after {
				var sum complex128
				for k, z := range before {
					sum += z * link[k*n+column]
				}
				after[column] = sum
			}
		}
	}
}

func complexesOf(words []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2)
}
