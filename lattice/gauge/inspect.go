package gauge

import (
	"math"
	"slices"
)

// Traces adds up Re tr U over links of n × n.
func Traces(n int, links []float64) (sum Sum) {
	for some := range slices.Chunk(links, run*Directions*2*n*n) {
		sum.Add(plainTraces(n, some))
	}
	return sum
}

func plainTraces(n int, links []float64) (sum float64) {
	for size := 2 * n * n; len(links) >= size; links = links[size:] {
		if n == 3 {
			sum += links[0] + links[8] + links[16]
			continue
		}
		for i := 0; i < size; i += 2 * (n + 1) {
			sum += links[i]
		}
	}
	return sum
}

// Zeros counts, for each direction, the links of whole sites that are all zero.
func Zeros(n int, sites []float64) (count [Directions]int64) {
	size := 2 * n * n
	for at := 0; at < len(sites); at += size {
		if sites[at] == 0 && isZero(complexesOf(sites[at:at+size])) {
			count[at/size%Directions]++
		}
	}
	return count
}

// IsFixed reports whether the spatial links of whole sites are diagonal, and the
// same at each, as on the boundary of the Schrödinger functional.
func IsFixed(n int, sites []float64) bool {
	numbers, spatial := complexesOf(sites), (Directions-1)*n*n
	first := numbers[:spatial]
	for i, z := range first {
		if z != 0 && i%(n*n)%(n+1) != 0 {
			return false
		}
	}
	for site := range slices.Chunk(numbers, Directions*n*n) {
		if !slices.Equal(site[:spatial], first) {
			return false
		}
	}
	return true
}

// Unitarity returns the first of the [Departures].
func Unitarity(n int, links []float64) float64 {
	unitarity, _ := Departures(n, links)
	return unitarity
}

// Departures says how far links of n × n are from SU(n). It leaves out links that
// are all zero, as those across an open boundary are.
//
// unitarity is the largest magnitude of an entry of U U† − 1 that is a number.
// lastRow is the largest change to a word if the last row were rebuilt from the
// others. For unitary links, it is 0 just where the determinant is 1.
func Departures(n int, links []float64) (unitarity, lastRow float64) {
	square, done := 0.0, 0
	if n == 3 {
		square, lastRow, done = departuresSU3Vectors(links)
	}
	if rest := links[done:]; len(rest) > 0 {
		square = max(square, unitarityPortable(n, complexesOf(rest)))
		lastRow = max(lastRow, rebuildError(SU(n), rest))
	}
	return math.Sqrt(square), lastRow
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
