package spin

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// unitary is T_to T_from†, worked out in floating point.
func unitary(from, to string) (u [Spins][Spins]float64) {
	a, _ := matrixOf(from)
	b, _ := matrixOf(to)
	for i := range Spins {
		for j := range Spins {
			var product, aLength, bLength float64
			for k := range Spins {
				product += float64(b[i][k] * a[j][k])
				aLength, bLength = aLength+float64(a[j][k]*a[j][k]), bLength+float64(b[i][k]*b[i][k])
			}
			u[i][j] = product / math.Sqrt(aLength*bLength)
		}
	}
	return u
}

// multiplied applies u to the index whose components are so many words apart.
func multiplied(u [Spins][Spins]float64, in []float64, words int) []float64 {
	out := make([]float64, len(in))
	for at := range in {
		i := at / words % Spins
		for j := range Spins {
			out[at] += u[i][j] * in[at+(j-i)*words]
		}
	}
	return out
}

func run[F float32 | float64](t *testing.T, name string, k Kernel, in, want []float64, wordSize int) {
	t.Helper()
	src, dst := make([]byte, len(in)*wordSize), make([]byte, len(in)*wordSize)
	for i, x := range in {
		as[F](src)[i] = F(x)
	}
	k(dst, src)
	for i, got := range as[F](dst) {
		if math.Abs(float64(got)-want[i]) > map[int]float64{4: 1e-6, 8: 1e-15}[wordSize] {
			t.Fatalf("%s, words of %d: number %d is %g, not %g", name, wordSize, i, got, want[i])
		}
	}
}

func TestKernelsAreTheMatrixProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for colors := 1; colors <= 4; colors++ {
		words := 2 * colors * colors
		in := make([]float64, 3*Spins*Spins*words)
		for i := range in {
			in[i] = rng.Float64() - 0.5
		}
		for _, from := range Bases() {
			for _, to := range Bases() {
				sink, _ := Between(from, to)
				name, want := fmt.Sprint(from, " to ", to, ", colours: ", colors), multiplied(unitary(from, to), in, 2*colors)
				run[float32](t, name, Fermions(sink, colors, 4), in, want, 4)
				run[float64](t, name, Fermions(sink, colors, 8), in, want, 8)
				for _, sourceFrom := range Bases() {
					source, _ := Between(sourceFrom, to)
					want := multiplied(unitary(sourceFrom, to), multiplied(unitary(from, to), in, Spins*words), words)
					run[float32](t, name, Propagators(sink, source, colors, 4), in, want, 4)
					run[float64](t, name, Propagators(sink, source, colors, 8), in, want, 8)
				}
			}
		}
	}
}

func TestARoundTripAmongTheChiralBasesKeepsEveryBit(t *testing.T) {
	noise := make([]byte, 40*2304) // any bits, so also NaNs
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, wordSize := range []int{4, 8} {
		data, from := slices.Clone(noise), DeGrandRossi
		for _, to := range []string{MILC, Chiral, DeGrandRossi} {
			c, _ := Between(from, to)
			turned := make([]byte, len(data))
			Propagators(c, c, 3, wordSize)(turned, data)
			data, from = turned, to
		}
		if !bytes.Equal(data, noise) {
			t.Errorf("words of %d changed", wordSize)
		}
	}
}

func TestVectorSumsEqualPortable(t *testing.T) {
	compareSums[float32](t)
	compareSums[float64](t)
}

func compareSums[F float32 | float64](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for width := 2; width <= 34; width += 2 {
		in := make([]F, 12*width)
		for i := range in {
			in[i] = F(rng.NormFloat64())
		}
		got, want := make([]F, len(in)), make([]F, len(in))
		addRows(want[width:], in, in[3*width:], 0.7, -0.7, width, 4*width)
		if addVectors(got[width:], in, in[3*width:], 0.7, -0.7, width, 4*width) && !slices.Equal(got, want) {
			t.Errorf("%T, rows of %d", in, width)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	dst, src := make([]byte, 7*2304), make([]byte, 7*2304)
	for _, to := range []string{Chiral, UKQCD} {
		c, _ := Between(DeGrandRossi, to)
		for _, wordSize := range []int{4, 8} {
			for name, k := range map[string]Kernel{"fermion": Fermions(c, 3, wordSize), "propagator": Propagators(c, c, 3, wordSize)} {
				b.Run(fmt.Sprint(name, "/", to, "/", 8*wordSize), func(b *testing.B) {
					b.SetBytes(int64(len(src)))
					for b.Loop() {
						k(dst, src)
					}
				})
			}
		}
	}
}
