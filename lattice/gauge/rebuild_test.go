package gauge

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

// A matrix is a link for the plain loops that the tests compare with.
type matrix [][]complex128

func identity(n int) matrix {
	m := make(matrix, n)
	for i := range m {
		m[i] = make([]complex128, n)
		m[i][i] = 1
	}
	return m
}

func (m matrix) times(other matrix) matrix {
	product := identity(len(m))
	for i := range m {
		for j := range m {
			product[i][j] = 0
			for k := range m {
				product[i][j] += m[i][k] * other[k][j]
			}
		}
	}
	return product
}

// randomElement multiplies random SU(2) rotations, placed so that the product stays in the group.
func randomElement(g Group, random *rand.Rand) matrix {
	u := identity(g.N)
	for range 4 * g.N {
		a, b := complex(random.NormFloat64(), random.NormFloat64()), complex(random.NormFloat64(), random.NormFloat64())
		length := complex(math.Sqrt(squared(a)+squared(b)), 0)
		a, b = a/length, b/length
		step, half := identity(g.N), g.N/2
		place := func(i, j int, a, b complex128) {
			step[i][i], step[i][j], step[j][i], step[j][j] = a, b, -cmplx.Conj(b), cmplx.Conj(a)
		}
		pair := random.Perm(g.N)
		switch i, j := pair[0], pair[1]; {
		case !g.Symplectic:
			place(i, j, a, b)
		case i%half == j%half:
			place(i%half, i%half+half, a, b)
		default:
			place(i%half, j%half, a, b)
			place(i%half+half, j%half+half, cmplx.Conj(a), cmplx.Conj(b))
		}
		u = u.times(step)
	}
	return u
}

func flatten(links ...matrix) (words []float64) {
	for _, u := range links {
		for _, z := range slices.Concat(u...) {
			words = append(words, real(z), imag(z))
		}
	}
	return words
}

func encode(words []float64, wordSize int) (data []byte) {
	for _, w := range words {
		if wordSize == 4 {
			data = binary.NativeEndian.AppendUint32(data, math.Float32bits(float32(w)))
		} else {
			data = binary.NativeEndian.AppendUint64(data, math.Float64bits(w))
		}
	}
	return data
}

func wordAt(data []byte, i, wordSize int) float64 {
	if wordSize == 4 {
		return float64(wordsOf[float32](data)[i])
	}
	return wordsOf[float64](data)[i]
}

var groups = []Group{SU(2), SU(3), SU(4), SU(5), SU(8), Sp(4), Sp(6)}

func TestRebuildGivesTheGroupElement(t *testing.T) {
	for _, g := range groups {
		random := rand.New(rand.NewPCG(1, uint64(g.N)))
		size := 2 * g.N * g.N
		want := append(flatten(identity(g.N)), make([]float64, size)...) // and the zero link of an open boundary
		for range 69 {
			want = append(want, flatten(randomElement(g, random))...)
		}
		cut := slices.Clone(want)
		for i := range cut {
			if i%size >= 2*g.N*g.Rows() {
				cut[i] = math.NaN()
			}
		}
		for wordSize, tolerance := range map[int]float64{4: 1e-6, 8: 1e-14} {
			got := append([]byte{0}, encode(cut, wordSize)...)[1:] // unaligned
			g.Rebuild(got, wordSize)
			for i := range want {
				if !(math.Abs(wordAt(got, i, wordSize)-want[i]) <= tolerance) {
					t.Fatalf("%v in %d bytes: word %d is %g, not %g", g, wordSize, i, wordAt(got, i, wordSize), want[i])
				}
			}
			if e := g.RebuildError(encode(want, wordSize), wordSize); e > tolerance {
				t.Errorf("%v in %d bytes: an error of %g", g, wordSize, e)
			}
		}
	}
}

func TestRebuildErrorSeesLinksOutsideTheGroup(t *testing.T) {
	for _, g := range groups {
		for _, wordSize := range []int{4, 8} {
			links := slices.Repeat(flatten(identity(g.N)), 70)
			links[len(links)-2] = 1.25
			data := encode(links, wordSize)
			if e := g.RebuildError(data, wordSize); e != 0.25 || !slices.Equal(data, encode(links, wordSize)) {
				t.Errorf("%v: an error of %g, not 0.25, or the links changed", g, e)
			}
			for at := range 2 * g.N * g.N {
				links := flatten(identity(g.N))
				links[at] = math.NaN()
				if e := g.RebuildError(encode(links, wordSize), wordSize); !math.IsInf(e, 1) {
					t.Errorf("%v: an error of %g with NaN in word %d", g, e, at)
				}
			}
		}
	}
}
