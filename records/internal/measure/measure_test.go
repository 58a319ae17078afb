package measure

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
)

// stored returns an input over big-endian values.
func stored[T any](extents lattice.Extents, element dtype.Type, shape []int, values []T) Input {
	data, _ := binary.Append(nil, binary.BigEndian, values)
	d := field.Description{Extents: extents, Element: element, Shape: shape}
	d.Typesize, d.Datacount = d.SiteSize(), 1
	return Input{Source: field.Source{Description: d, Storage: lattice.Contiguous{Data: data, SiteSize: d.SiteSize()}, BigEndian: true}}
}

// flux returns links with a known plaquette. The x links turn by 2π/nt with each
// step in time, in opposite senses in two colours. Random phases at each site hide that.
func flux(extents lattice.Extents, n, rows int) (links []complex128, temporal float64) {
	random, phases := rand.New(rand.NewPCG(1, 2)), make([]float64, extents.Volume())
	for i := range phases {
		phases[i] = 7 * random.Float64()
	}
	angle, x := 2*math.Pi/float64(extents[3]), make([]int, 4)
	for rank := range extents.Volume() {
		for mu := range 4 {
			extents.Coords(rank, x)
			phase := phases[rank]
			if mu == 0 {
				phase += angle * float64(x[3])
			}
			x[mu] = (x[mu] + 1) % extents[mu]
			phase -= phases[extents.Rank(x)]
			link := make([]complex128, n*n)
			for i := range n {
				link[i*n+i] = 1
			}
			link[0], link[n*n-1] = cmplx.Rect(1, phase), cmplx.Rect(1, -phase)
			links = append(links, link[:rows*n]...)
		}
	}
	return links, (2 + (2*math.Cos(angle)+float64(n-2))/float64(n)) / 3
}

func measured(t *testing.T, in Input) Result {
	t.Helper()
	var done int64
	result, err := Field(report.Counting(t.Context(), func(bytes int64) { done += bytes }), in)
	if err != nil || math.Abs(float64(done-in.Size())) > 100 {
		t.Fatalf("%v, with progress of %d bytes in %d", err, done, in.Size())
	}
	return result
}

func TestPlaquetteOfAKnownField(t *testing.T) {
	for _, extents := range []lattice.Extents{{10, 6, 9, 5}, {2, 1, 3, 1}, {40, 28, 2, 2}, {2, 3, 1, 35}} {
		for _, shape := range [][]int{{4, 3, 3}, {4, 2, 3}, {4, 2, 2}, {4, 1, 2}, {4, 3, 4}} {
			n := shape[2]
			links, temporal := flux(extents, n, shape[1])
			in := stored(extents, dtype.Complex128, shape, links)
			in.Gauge = "su"
			for tolerance, in := range map[float64]Input{2e-15: in, 1e-6: {Source: field.WithFloat(in.Source, 32)}} {
				r := measured(t, in)
				g, sliceNorm := r.Gauge, float64(4*n*extents[0]*extents[1]*extents[2])
				for i, off := range []float64{g.Spatial - 1, g.Temporal - temporal, g.Plaquette - (1+temporal)/2, g.Unitarity, r.Largest - 1, r.SliceNorms[extents[3]-1]/sliceNorm - 1} {
					if !(math.Abs(off) < tolerance) || g.OpenBoundary {
						t.Errorf("%v of %s on %v: number %d is off by %g", shape, in.Element, extents, i, off)
					}
				}
			}
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	extents, random := lattice.Extents{12, 10, 8, 3}, rand.New(rand.NewPCG(3, 4))
	words := make([]float64, 72*extents.Volume())
	for i := range words {
		words[i] = random.NormFloat64()
	}
	for _, shape := range [][]int{{4, 3, 3}, {36}} {
		runtime.GOMAXPROCS(1)
		want := measured(t, stored(extents, dtype.Complex128, shape, words))
		runtime.GOMAXPROCS(5)
		if got := measured(t, stored(extents, dtype.Complex128, shape, words)); !reflect.DeepEqual(got, want) {
			t.Errorf("%v on five cores, %v on one", got, want)
		}
	}
}

func TestNormsLeaveOutWhatIsNotFinite(t *testing.T) {
	const slice = pieceWords/2 + 5 // so that slices and pieces do not line up
	values := slices.Repeat([]complex128{3 + 4i}, 3*slice)
	values[7], values[slice], values[3*slice-1] = cmplx.NaN(), complex(1, math.Inf(-1)), 12-5i
	got := measured(t, stored(lattice.Extents{slice, 3}, dtype.Complex128, nil, values))
	norms := []float64{25 * (slice - 1), 25 * (slice - 1), 25*(slice-1) + 169}
	if want := (Result{Norm2: 75*(slice-1) + 169, Largest: 13, NotFinite: 2, SliceNorms: norms}); !reflect.DeepEqual(got, want) {
		t.Errorf("%v, not %v", got, want)
	}
	for _, extreme := range []float64{-1e200, 1e-200} {
		if got := measured(t, stored(lattice.Extents{2}, dtype.Float64, nil, []float64{0, extreme})); got.Largest != math.Abs(extreme) || got.NotFinite != 0 {
			t.Errorf("%v of %g", got, extreme)
		}
	}
	if got := measured(t, stored(lattice.Extents{2}, dtype.Int16, nil, []int16{3, -4})); got.Norm2 != 25 || got.Largest != 4 {
		t.Errorf("%v of integers", got)
	}
}

func TestVectorSquaresEqualPortable(t *testing.T) {
	for n := 2; n < 80; n += 2 {
		for at := range n {
			words := slices.Repeat([]float64{2}, n)
			words[at] = -9
			sum, largest := squares(words, true)
			if wantSum, wantLargest := complexSquaresPortable(words); sum != wantSum || largest != wantLargest {
				t.Fatalf("word %d of %d: %g and %g", at, n, sum, largest)
			}
		}
	}
}

func TestOpenBoundaryAndByteOrder(t *testing.T) {
	extents := lattice.Extents{2, 2, 2, 4}
	links, _ := flux(extents, 3, 3)
	for site := 24; site < 32; site++ {
		clear(links[36*site+27:][:9])
	}
	in := stored(extents, dtype.Complex128, []int{4, 3, 3}, links)
	if g := measured(t, in).Gauge; !g.OpenBoundary || g.Unitarity > 1e-15 {
		t.Errorf("%+v", g)
	}
	for _, bigEndian := range []bool{true, false} {
		in.BigEndian = bigEndian
		if swapped, err := UnitaryIfSwapped(in); err != nil || swapped == bigEndian {
			t.Errorf("big-endian %v: %v, %v", bigEndian, swapped, err)
		}
	}
}

func TestLimitAndInterruption(t *testing.T) {
	in := stored(lattice.Extents{1024, 1024, 1024, 1}, dtype.Complex128, []int{4, 3, 3}, []float64{})
	if _, err := Field(t.Context(), in); !errors.Is(err, errs.ErrInvalid) || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	in.Extents = lattice.Extents{2, 2, 2, 2}
	if _, err := Field(ctx, in); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestCompare(t *testing.T) {
	extents, shape := lattice.Extents{30, 20, 10}, []int{2, 3}
	a, b := make([]complex128, 36000), make([]complex64, 36000)
	compare := func(want Difference) {
		t.Helper()
		got, err := Compare(t.Context(), stored(extents, dtype.Complex128, shape, a), stored(extents, dtype.Complex64, shape, b))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v, %v, not %+v", got, err, want)
		}
	}
	compare(Difference{})
	a[0], a[6*extents.Rank([]int{7, 8, 9})+5], b[35999] = 4, 3+4i, 5
	compare(Difference{Largest: 5, Site: []int{7, 8, 9}, Index: []int{1, 2}})
	a[1], b[1], b[9] = cmplx.NaN(), complex64(cmplx.NaN()), complex(0, float32(math.NaN()))
	compare(Difference{Largest: math.Inf(1), Site: []int{1, 0, 0}, Index: []int{1, 0}, NotFinite: 1})

	two := lattice.Extents{2}
	got, err := Compare(t.Context(), stored(two, dtype.Int64, nil, []int64{-1 << 62, 1 << 62}), stored(two, dtype.Int64, nil, []int64{-1 << 62, 1<<62 - 1}))
	if err != nil || got.Largest != 1 || got.Site[0] != 1 {
		t.Errorf("large integers: %+v, %v", got, err)
	}
	for _, other := range []Input{stored(lattice.Extents{20, 30, 10}, dtype.Complex128, shape, a), stored(extents, dtype.Complex128, []int{3}, a)} {
		if _, err := Compare(t.Context(), stored(extents, dtype.Complex128, shape, a), other); !errors.Is(err, errs.ErrInvalid) {
			t.Errorf("%v of %v: %v", other.Extents, other.Shape, err)
		}
	}
}

func TestJudge(t *testing.T) {
	extents := lattice.Extents{2, 2, 2, 4}
	links, _ := flux(extents, 3, 3)
	g := *measured(t, stored(extents, dtype.Complex128, []int{4, 3, 3}, links)).Gauge // its plaquette is 8/9
	for _, c := range []struct {
		claim    format.Claim
		standing Standing
		reason   string
	}{
		{format.Claim{Plaquette: new(0.888889), LinkTrace: new(0.0)}, Holds, ""},
		{format.Claim{Plaquette: new(0.0)}, Unclaimed, ""},
		{format.Claim{Plaquette: new(0.888889), Exact: true}, Wrong, "single precision"},
		{format.Claim{Plaquette: new(170.666667)}, Excused, "6 × volume"},
		{format.Claim{Plaquette: new(2.666667)}, Excused, "3 times"},
		{format.Claim{LinkTrace: new(2.0), Causes: []string{"Smeared."}}, Wrong, "damage. Smeared"},
		{format.Claim{Plaquette: new(math.NaN())}, Wrong, "plaquette of NaN"},
		{format.Claim{Plaquette: new(0.5), Where: "xlf-info"}, Wrong, "xlf-info claims a "},
	} {
		var claims format.Claims
		claims.Add(c.claim)
		claims.Add(c.claim)
		got := Judge(claims, g)
		if got.Standing != c.standing || len(got.Reasons) != min(1, len(c.reason)) || !strings.Contains(strings.Join(got.Reasons, ""), c.reason) {
			t.Errorf("%+v, not %d and %q", got, c.standing, c.reason)
		}
	}
}

func TestSameFieldTellsACopyFromAMovedField(t *testing.T) {
	extents := lattice.Extents{4, 3, 2, 5}
	links, _ := flux(extents, 3, 3)
	in := stored(extents, dtype.Complex128, []int{4, 3, 3}, links)
	g := measured(t, in).Gauge
	if rounded := measured(t, Input{Source: field.WithFloat(in.Source, 32)}).Gauge; !g.SameField(*rounded) {
		t.Errorf("%+v is not %+v", rounded, g)
	}
	for _, period := range []int{4, 4 * 3 * 2 * 5} { // along x, and along t
		moved, step := slices.Clone(links), 36*max(1, period/5)
		for run := range slices.Chunk(moved, 36*period) {
			copy(run, slices.Concat(run[step:], run[:step]))
		}
		other := measured(t, stored(extents, dtype.Complex128, []int{4, 3, 3}, moved)).Gauge
		if math.Abs(other.Plaquette-g.Plaquette) > 1e-14 || g.SameField(*other) {
			t.Errorf("moved within %d sites: %+v", period, other)
		}
	}
}

func TestAnOpenSFClaimCountsUnitLinksAfterTheLastSlice(t *testing.T) {
	extents := lattice.Extents{2, 4, 2, 18}
	links, temporal := flux(extents, 3, 3)
	slice := extents.Volume() / 18
	sum := 9 * float64(slice) * (18 + 17*temporal + 1) // the spatial planes, all temporal ones but the last, and the boundary's own
	for rank, x := 17*slice, make([]int, 4); rank < 18*slice; rank++ {
		for k := range 3 {
			extents.Coords(rank, x)
			x[k] = (x[k] + 1) % extents[k]
			for i := range 3 { // the links are diagonal
				entry := func(rank int64, mu int) complex128 { return links[36*int(rank)+9*mu+4*i] }
				sum += real(entry(rank, k) * entry(extents.Rank(x), 3) * cmplx.Conj(entry(rank, 3)))
			}
		}
	}
	g, claim := *measured(t, stored(extents, dtype.Complex128, []int{4, 3, 3}, links)).Gauge, sum/18/float64(extents.Volume())
	for off, want := range map[float64]Standing{0: Holds, 1e-9: Wrong} {
		if got := Judge(format.Claims{List: []format.Claim{{Plaquette: new(claim + off), Exact: true}}}, g); got.Standing != want {
			t.Errorf("off by %g: %+v", off, got)
		}
	}
}
