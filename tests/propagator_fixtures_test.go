package tests

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/npy"
)

// The tests of propagators take files apart by themselves, and apply a Wilson
// operator of their own. A propagator is t, z, y, x, α, β, a, b.

type limeFrame struct {
	kind string
	data []byte
}

func limeFrames(t testing.TB, path ...string) (frames []limeFrame) {
	t.Helper()
	for rest := read(t, path...); len(rest) >= 144; {
		length := int(binary.BigEndian.Uint64(rest[8:]))
		frames = append(frames, limeFrame{string(bytes.TrimRight(rest[16:144], "\x00")), rest[144:][:length]})
		rest = rest[min(len(rest), 144+(length+7)&^7):]
	}
	return frames
}

func writeLimeFrames(t testing.TB, path string, frames []limeFrame) {
	t.Helper()
	var file []byte
	for _, f := range frames {
		file = binary.BigEndian.AppendUint64(append(file, 0x45, 0x67, 0x89, 0xab, 0, 1, 0xc0, 0), uint64(len(f.data)))
		file = slices.Concat(file, []byte(f.kind), make([]byte, 128-len(f.kind)), f.data, make([]byte, -len(f.data)&7))
	}
	must(t, os.WriteFile(path, file, 0o644))
}

// framesOfKind returns the data of the frames whose type ends so.
func framesOfKind(frames []limeFrame, ending string) (found [][]byte) {
	for _, f := range frames {
		if strings.HasSuffix(f.kind, ending) {
			found = append(found, f.data)
		}
	}
	return found
}

// complexes decodes count complex numbers. The length tells their precision.
func complexes(t testing.TB, data []byte, count int, order binary.ByteOrder) []complex128 {
	t.Helper()
	wide, narrow := make([]complex128, count), make([]complex64, count)
	switch len(data) {
	case 16 * count:
		must(t, binary.Read(bytes.NewReader(data), order, wide))
	case 8 * count:
		must(t, binary.Read(bytes.NewReader(data), order, narrow))
		for i, z := range narrow {
			wide[i] = complex128(z)
		}
	default:
		t.Fatalf("%d bytes are not %d complex numbers", len(data), count)
	}
	return wide
}

// arrayOf decodes a .npy file of this host that must have a shape.
func arrayOf(t testing.TB, file []byte, shape ...int) []complex128 {
	t.Helper()
	r, count := bytes.NewReader(file), 1
	header, _, err := npy.ReadHeader(r)
	must(t, err)
	if !slices.Equal(header.Shape, shape) {
		t.Fatalf("expected the shape %v, found %v", shape, header.Shape)
	}
	for _, n := range shape {
		count *= n
	}
	return complexes(t, file[len(file)-r.Len():], count, binary.NativeEndian)
}

func writeComplexes(t testing.TB, dir, name string, numbers []complex128) {
	t.Helper()
	data, err := binary.Append(nil, binary.NativeEndian, numbers)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
}

func randomComplexes(seed uint64, count int) []complex128 {
	rng, numbers := rand.New(rand.NewPCG(seed, 0)), make([]complex128, count)
	for i := range numbers {
		numbers[i] = complex(rng.Float64()-0.5, rng.Float64()-0.5)
	}
	return numbers
}

func mustBeNear(t testing.TB, what string, got, want []complex128, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: %d numbers, not %d", what, len(got), len(want))
	}
	for i := range want {
		if !(cmplx.Abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("%s: number %d is %v, not %v", what, i, got[i], want[i])
		}
	}
}

// columnOf returns the solution for the source's spin β and colour b.
func columnOf(propagator []complex128, β, b int) []complex128 {
	ψ := make([]complex128, len(propagator)/12)
	for i := range ψ {
		ψ[i] = propagator[((i/3*4+β)*3+i%3)*3+b]
	}
	return ψ
}

type spinMatrix [4][4]complex128

var deGrandRossi = [4]spinMatrix{
	{{0, 0, 0, 1i}, {0, 0, 1i, 0}, {0, -1i, 0, 0}, {-1i, 0, 0, 0}},
	{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
	{{0, 0, 1i, 0}, {0, 0, 0, -1i}, {-1i, 0, 0, 0}, {0, 1i, 0, 0}},
	{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}},
}

// gammasOf spells each basis by its own matrices, not by a change from another.
// All but MILC's have γk = (0 B; B† 0), with B = ±iσk.
func gammasOf(basis string) (γ [4]spinMatrix) {
	σ := [3][2][2]complex128{{{0, 1}, {1, 0}}, {{0, -1i}, {1i, 0}}, {{1, 0}, {0, -1}}}
	diagonal := spinMatrix{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}}
	factor := complex128(-1i)
	switch basis {
	case "degrand-rossi":
		return deGrandRossi
	case "milc":
		for i := range 64 {
			γ[i/16][i/4%4][i%4] = -deGrandRossi[i/16][i/4%4][i%4]
		}
		return γ
	case "chiral":
		γ[3] = spinMatrix{{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}}
	case "ukqcd":
		γ[3], factor = diagonal, 1i
	case "dirac-pauli":
		γ[3] = diagonal
	}
	for k := range 3 {
		for i := range 4 {
			γ[k][i/2][2+i%2] = factor * σ[k][i/2][i%2]
			γ[k][2+i%2][i/2] = cmplx.Conj(γ[k][i/2][2+i%2])
		}
	}
	return γ
}

// A wilson operator is 1 − κ Σμ [(1 − γμ) Uμ(n) δ(n+μ) + (1 + γμ) Uμ(n−μ)† δ(n−μ)].
type wilson struct {
	extents [4]int
	links   []complex128
	κ       float64
	γ       [4]spinMatrix
	// timePhase multiplies the time links that leave a slice.
	timePhase func(t int) complex128
}

func (w wilson) volume() int { return w.extents[0] * w.extents[1] * w.extents[2] * w.extents[3] }

func (w wilson) apply(ψ []complex128) []complex128 {
	out := slices.Clone(ψ)
	for n := range w.volume() {
		for μ, stride := 0, 1; μ < 4; μ, stride = μ+1, stride*w.extents[μ] {
			x, phase := n/stride%w.extents[μ], complex(w.κ, 0)
			next := n + ((x+1)%w.extents[μ]-x)*stride
			if μ == 3 && w.timePhase != nil {
				phase *= w.timePhase(x)
			}
			for i := range 144 {
				α, β, a, b := i/36, i/9%4, i/3%3, i%3
				one, u := complex128(0), phase*w.links[(n*4+μ)*9+a*3+b]
				if α == β {
					one = 1
				}
				out[n*12+α*3+a] -= (one - w.γ[μ][α][β]) * u * ψ[next*12+β*3+b]
				out[next*12+α*3+b] -= (one + w.γ[μ][α][β]) * cmplx.Conj(u) * ψ[n*12+β*3+a]
			}
		}
	}
	return out
}

func (w wilson) point(site, β, b int, height float64) []complex128 {
	η := make([]complex128, 12*w.volume())
	η[site*12+β*3+b] = complex(height, 0)
	return η
}

// solve returns the propagator from a point. It iterates, so κ must be small.
func (w wilson) solve(site int, height float64) []complex128 {
	propagator := make([]complex128, 144*w.volume())
	for k := range 12 {
		η := w.point(site, k/3, k%3, height)
		ψ := slices.Clone(η)
		for range 24 {
			for i, z := range w.apply(ψ) {
				ψ[i] += η[i] - z
			}
		}
		for i, z := range ψ {
			propagator[((i/3*4+k/3)*3+i%3)*3+k%3] = z
		}
	}
	return propagator
}

func (w wilson) signOnTheBoundary(t int) complex128 {
	if t == w.extents[3]-1 {
		return -1
	}
	return 1
}

func (w wilson) phaseOnEveryLink(int) complex128 { return cmplx.Rect(1, math.Pi/float64(w.extents[3])) }
