package field

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/system/fault"
)

func conj(c complex128) complex128 { return complex(real(c), -imag(c)) }

// The groups, each with the formula for a whole link. Small integers keep the arithmetic exact.
var groups = []struct {
	name         string
	rows, colors int
	complete     func(u []complex128) []complex128
}{
	{"su", 1, 2, func(u []complex128) []complex128 { return append(u, -conj(u[1]), conj(u[0])) }},
	{"su", 2, 3, func(u []complex128) []complex128 {
		for k := range 3 {
			u = append(u, conj(u[(k+1)%3]*u[3+(k+2)%3]-u[(k+2)%3]*u[3+(k+1)%3]))
		}
		return u
	}},
	{"sp", 2, 4, func(u []complex128) []complex128 {
		for row := 0; row < 8; row += 4 {
			u = append(u, -conj(u[row+2]), -conj(u[row+3]), conj(u[row]), conj(u[row+1]))
		}
		return u
	}},
}

func TestALayoutShowsLinksWhole(t *testing.T) {
	m, rng := machines[1], rand.New(rand.NewPCG(5, 5))
	for _, g := range groups {
		var reduced, whole []complex128
		for range 4 * m.extents.Volume() {
			link := make([]complex128, g.rows*g.colors)
			for i := range link {
				link[i] = complex(float64(1+rng.IntN(99)), float64(-1-rng.IntN(99)))
			}
			reduced, whole = append(reduced, link...), append(whole, g.complete(link)...)
		}
		d := must(Completed(Description{Element: dtype.Complex128, Shape: []int{4, g.rows, g.colors}, Gauge: g.name}, m.extents))
		stored := must(binary.Append(nil, binary.BigEndian, reduced))
		if !bytes.Equal(inPieces(storedSource(d, stored), StoredView, rng), stored) {
			t.Errorf("%s(%d): rows are rebuilt with no layout", g.name, g.colors)
		}
		for _, code := range Layouts() {
			view := View{Layout: code, Grid: m.grid, ByteOrder: BigEndian}
			got, want := make([]complex128, len(whole)), make([]complex128, len(whole))
			payload := inPieces(storedSource(d, stored), view, rng)
			must(binary.Decode(payload, binary.BigEndian, got))
			must(binary.Decode(m.arrange(code, defaultNodes[code], must(binary.Append(nil, binary.BigEndian, whole)), 4, true), binary.BigEndian, want))
			if !slices.Equal(got, want) { // as numbers, since a zero may have either sign
				t.Fatalf("%s(%d) in %s: wrong links", g.name, g.colors, code)
			}
			if !bytes.Equal(inPieces(must(sourceOf(d, view, payload)), StoredView, rng), stored) {
				t.Fatalf("%s(%d) from %s: wrong rows", g.name, g.colors, code)
			}
			copied, _, err := ParseBinX(must(d.BinX(view)), m.extents)
			if err != nil || !slices.Equal(copied.Shape, []int{4, g.colors, g.colors}) || (copied.Gauge == "sp") != (g.name == "sp") {
				t.Fatalf("%s(%d) is copied from %s as %+v, %v", g.name, g.colors, code, copied, err)
			}
		}
	}
}

func readAll(source Source) error {
	return fault.Guard(func() error {
		must(Show(source, View{})).Read(make([]byte, source.Size()), 0)
		return nil
	})
}

func TestReadsFailRatherThanLoseData(t *testing.T) {
	d := must(Completed(Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}}, lattice.Extents{2, 2, 2, 2}))
	data := counting(int(d.Size())/8, 8, 8, binary.BigEndian)
	wantInvalid(t, readAll(must(DropRows(storedSource(d, data), 2))), "not in SU(3)")

	must(binary.Encode(data[800:], binary.BigEndian, 1e300))
	wantInvalid(t, readAll(WithFloat(storedSource(d, data), 32)), "1e+300 is too large")
}

func TestWhatFitsILDG(t *testing.T) {
	for _, c := range []struct {
		d    Description
		want bool
	}{
		{Description{Shape: []int{4, 3, 3}}, true},
		{Description{Shape: []int{4, 2, 3}}, true},
		{Description{Shape: []int{4, 1, 2}}, true},
		{Description{Shape: []int{4, 2, 4}, Gauge: "sp"}, true},
		{Description{Shape: []int{4, 2, 4}}, false},
		{Description{Shape: []int{4, 1, 3}}, false},
		{Description{Shape: []int{4, 1, 1}}, false},
		{Description{Shape: []int{4, 4, 3}}, false},
		{Description{Shape: []int{4, 4, 4}, Datatype: "USQCD_D4_DiracFermion", Datacount: 4}, false},
	} {
		c.d.Element = dtype.Complex128
		if got := FitsILDG(must(Completed(c.d, machines[0].extents))); got != c.want {
			t.Errorf("%+v: got %v", c.d, got)
		}
	}
}
