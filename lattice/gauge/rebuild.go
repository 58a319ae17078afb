package gauge

import (
	"math"
	"math/cmplx"
)

// RebuildTolerance is the largest [Group.RebuildError] that rounding explains.
// It holds for double precision too, because such links were often single once.
const RebuildTolerance = 1e-5

// Rebuild computes, in place, the rows of each link that follow its first [Group.Rows].
// links holds whole matrices, in words of wordSize bytes (4 or 8) in the host's byte order.
//
// The arithmetic is in double precision. For SU(2), SU(3) and Sp(N) every processor
// gives the same bits, so that a checksum of the result means the same everywhere.
func (g Group) Rebuild(links []byte, wordSize int) {
	if wordSize == 4 {
		rebuild(g, wordsOf[float32](links))
	} else {
		rebuild(g, wordsOf[float64](links))
	}
}

// RebuildError returns the most that [Group.Rebuild] would change any word of links,
// which it leaves as they are. It is +Inf if a word is not finite.
// Rows may be dropped if this is within [RebuildTolerance].
func (g Group) RebuildError(links []byte, wordSize int) float64 {
	if wordSize == 4 {
		return rebuildError(g, wordsOf[float32](links))
	}
	return rebuildError(g, wordsOf[float64](links))
}

func rebuildError[W word](g Group, links []W) float64 {
	const batch = 64 // links; few enough to stay in the fastest cache
	size, kept := 2*g.N*g.N, 2*g.N*g.Rows()
	scratch, worst := make([]W, min(len(links), batch*size)), 0.0
	for len(links) >= size {
		rebuilt := scratch[:copy(scratch, links)]
		rebuild(g, rebuilt)
		for at := 0; at+size <= len(rebuilt); at += size {
			for i := at + kept; i < at+size; i++ {
				change := math.Abs(float64(rebuilt[i]) - float64(links[i]))
				if math.IsNaN(change) {
					return math.Inf(1)
				}
				if change > worst {
					worst = change
				}
			}
		}
		links = links[len(rebuilt):]
	}
	return worst
}

func rebuild[W word](g Group, links []W) {
	switch {
	case g.N < 2:
	case g.Symplectic || g.N == 2: // SU(2) is Sp(2)
		rebuildSymplectic(g.N, links)
	case g.N == 3:
		rebuildSU3Portable(links[18*rebuildSU3Vectors(links):])
	default:
		rebuildByElimination(g.N, links)
	}
}

// Below the rows (A B) of a symplectic matrix come (−conj B, conj A).
func rebuildSymplectic[W word](n int, links []W) {
	for ; len(links) >= 2*n*n; links = links[2*n*n:] {
		for row := 0; row < n*n; row += 2 * n {
			upper, lower := links[row:][:2*n], links[n*n+row:][:2*n]
			for k := 0; k < n; k += 2 {
				lower[k], lower[k+1] = -upper[n+k], upper[n+k+1]
				lower[n+k], lower[n+k+1] = upper[k], -upper[k+1]
			}
		}
	}
}

// The third row of an SU(3) matrix is the conjugated cross product of the first two.
// The operations and their order are those of the vector kernels, to give the same bits.
func rebuildSU3Portable[W word](links []W) {
	for ; len(links) >= 18; links = links[18:] {
		u := (*[18]W)(links)
		for k, columns := range [3][2]int{{2, 4}, {4, 0}, {0, 2}} {
			i, j := columns[0], columns[1]
			cross := func(a, b int) float64 {
				return math.FMA(-float64(u[j+a]), float64(u[6+i+b]), float64(u[i+a])*float64(u[6+j+b]))
			}
			u[12+2*k], u[13+2*k] = W(cross(0, 0)-cross(1, 1)), W(-(cross(0, 1) + cross(1, 0)))
		}
	}
}

// The last row of an SU(N) matrix holds the conjugated cofactors of that row.
func rebuildByElimination[W word](n int, links []W) {
	rows, last, columns := make([]complex128, (n-1)*n), make([]complex128, n), make([]int, n)
	for ; len(links) >= 2*n*n; links = links[2*n*n:] {
		for i := range rows {
			rows[i] = complex(float64(links[2*i]), float64(links[2*i+1]))
		}
		cofactors(last, rows, columns)
		for k, c := range last {
			links[2*(len(rows)+k)], links[2*(len(rows)+k)+1] = W(real(c)), W(-imag(c))
		}
	}
}

// cofactors fills last with the cofactors of the row that would follow rows, which it spoils.
// One elimination gives them all: the cofactor of the column that gets no pivot is
// the product of the pivots, and each of the rows times the cofactors is zero.
func cofactors(last, rows []complex128, columns []int) {
	n, product := len(last), complex(1, 0)
	for k := range columns {
		columns[k] = k
	}
	for r := range n - 1 {
		row, best := rows[r*n:][:n], r
		for k := r + 1; k < n; k++ {
			if size := squared(row[columns[k]]); size > squared(row[columns[best]]) || cmplx.IsNaN(row[columns[k]]) {
				best = k
			}
		}
		if best != r {
			columns[r], columns[best], product = columns[best], columns[r], -product
		}
		pivot := row[columns[r]]
		if pivot == 0 { // such as the zero links of an open boundary
			clear(last)
			return
		}
		product *= pivot
		for below := rows[(r+1)*n:]; len(below) > 0; below = below[n:] {
			factor := below[columns[r]] / pivot
			for _, k := range columns[r+1:] {
				below[k] -= factor * row[k]
			}
		}
	}
	last[columns[n-1]] = product
	for r := n - 2; r >= 0; r-- {
		var sum complex128
		for _, k := range columns[r+1:] {
			sum += rows[r*n+k] * last[k]
		}
		last[columns[r]] = -sum / rows[r*n+columns[r]]
	}
}

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
