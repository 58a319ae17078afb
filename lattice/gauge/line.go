package gauge

import (
	"slices"
	"unsafe"
)

// Directions is the number of links at a site. The last is time.
const Directions = 4

// run is how many sites are added plainly before the result goes into a [Sum].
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
	return l.plaquettesBefore(l.Links[:Directions*2*l.N*l.N])
}

// plaquettesBefore is Plaquettes for sites whose last has the neighbour following in x.
func (l Line) plaquettesBefore(following []float64) (spatial, temporal Sum) {
	site := len(following)
	ahead := [Directions][]float64{following, l.Ahead[0], l.Ahead[1], l.Ahead[2]}
	for mu, crosses := range l.Conjugated {
		if crosses {
			ahead[mu] = conjugated(ahead[mu])
		}
	}
	for at := 0; at < len(l.Links); {
		count := min(run, (len(l.Links)-at)/site)
		next := [Directions][]float64{ahead[0], ahead[1][at:], ahead[2][at:], ahead[3][at:]}
		if end := at + count*site; end < len(l.Links) {
			next[0] = l.Links[end:]
		}
		var s, t float64
		done := 0
		if l.N == 3 {
			s, t, done = plaquettesSU3Vectors(count, l.Links[at:], &next)
		}
		if done == 0 {
			s, t = plaquettesBy(l.N, count, l.Links[at:], &next, loopsPortable)
			done = count
		}
		spatial.Add(s)
		temporal.Add(t)
		at += done * site
	}
	return spatial, temporal
}

// plaquettesBy adds up the plaquettes of count sites, plane by plane. here holds
// the sites, and ahead their neighbours; in x, only that of the last one.
func plaquettesBy(n, count int, here []float64, ahead *[Directions][]float64, loops func(n int, a, b, c, d []complex128) float64) (spatial, temporal float64) {
	link := 2 * n * n
	add := func(first, count int, aheadInX []float64) {
		at := first * Directions * link
		next := [Directions][]float64{aheadInX, ahead[1][at:], ahead[2][at:], ahead[3][at:]}
		from := func(sites []float64, mu int) []complex128 {
			return complexesOf(sites[mu*link:][:((count-1)*Directions+1)*link])
		}
		for nu := range Directions {
			for mu := range nu {
				sum := loops(n, from(here[at:], mu), from(next[mu], nu), from(here[at:], nu), from(next[nu], mu))
				if nu == Directions-1 {
					temporal += sum
				} else {
					spatial += sum
				}
			}
		}
	}
	if count > 1 {
		add(0, count-1, here[Directions*link:])
	}
	add(count-1, 1, ahead[0])
	return spatial, temporal
}

func conjugated(links []float64) []float64 {
	links = slices.Clone(links)
	for i := 1; i < len(links); i += 2 {
		links[i] = -links[i]
	}
	return links
}

// loopsPortable adds up Re tr (a b) (c d)† over some sites. Each argument begins with its link of the first site.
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
	size, done := 2*l.N*l.N, 0
	links := l.Links[(Directions-1)*size:]
	if l.N == 3 {
		done = windSU3Vectors(products, links)
	}
	if done*size < len(products) {
		windPortable(l.N, complexesOf(products[done*size:]), complexesOf(links[done*Directions*size:]))
	}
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
