package field

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

func wantInvalid(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, errs.ErrInvalid) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an invalid argument and %q", err, cause)
	}
}

func complexField(extents lattice.Extents, shape ...int) Description {
	return must(Completed(Description{Element: dtype.Complex128, Shape: shape}, extents))
}

func TestViewsThatARecordCannotHave(t *testing.T) {
	extents := lattice.Extents{4, 6, 2, 8}
	gauge, fiveD := complexField(extents, 4, 3, 3), complexField(lattice.Extents{2, 4, 6, 2, 8}, 4, 3)
	half, orthogonal, oneRow := gauge, complexField(extents, 4, 2, 3), complexField(extents, 4, 1, 3)
	half.Kind, half.Box = Half, lattice.Extents{2, 6, 2, 8}.Box()
	orthogonal.Gauge, oneRow.Gauge = "so", "su"
	for _, c := range []struct {
		d     Description
		view  View
		cause string
	}{
		{fiveD, View{Layout: "tmlqcd"}, "layout tmlqcd: counting z fastest is not defined in 5 dimensions"},
		{fiveD, View{NodeOrder: lattice.ZFastest, Grid: lattice.Extents{1, 1, 1, 1, 2}}, "5 dimensions"},
		{half, View{Layout: "tmlqcd"}, "which parity"},
		{complexField(extents, 4, 2, 3), View{Layout: "tmlqcd"}, "fewer rows"},
		{orthogonal, View{Layout: "milc"}, "SO(3)"},
		{oneRow, View{Layout: "milc"}, "from 2 of its rows"},
		{complexField(extents, 4, 257, 257), View{Layout: "tmlqcd"}, "limit of 256"},
		{gauge, View{Layout: "cps"}, "expected one of milc"},
		{gauge, View{Layout: "tmlqcd", Order: lattice.EvenOdd}, "not in even-odd order"},
		{gauge, View{Float: 16}, "32 or 64"},
		{gauge, View{NodeOrder: 9}, "no node order"},
		{gauge, View{Layout: "quda", Grid: lattice.Extents{3, 1, 1, 1}}, "does not divide"},
	} {
		_, err := c.d.In(c.view)
		wantInvalid(t, err, c.cause)
	}

	_, err := half.Node(View{Grid: lattice.Extents{4, 1, 1, 1}}, 0)
	wantInvalid(t, err, "even extent in x")
	_, err = gauge.Node(View{Grid: lattice.Extents{4, 1, 1, 1}}, 4)
	wantInvalid(t, err, "no node 4")
}

func TestTheNameFollowsThePrecision(t *testing.T) {
	for stored, want := range map[string]string{
		"USQCD_D3_ColorMatrix": "USQCD_F3_ColorMatrix", "QUDA_DNc3_GaugeField": "QUDA_FNc3_GaugeField", "Lattice": "Lattice",
		"GRID_D_LorentzVector4_ColourMatrix3": "GRID_F_LorentzVector4_ColourMatrix3",
	} {
		d := complexField(machines[0].extents, 4, 3, 3)
		d.Datatype = stored
		got := must(d.In(View{Float: 32}))
		if got.Datatype != want || got.Precision != "F" || got.Typesize != 72 || got.Datacount != 4 || NeedsBinX(got) {
			t.Errorf("%s: got %+v", stored, got)
		}
	}
	integers := must(Completed(Description{Element: dtype.Int64}, machines[0].extents))
	if got := must(integers.In(View{Float: 32})); got.Element != dtype.Int64 {
		t.Errorf("integers became %s", got.Element)
	}
}

func TestArrayShapes(t *testing.T) {
	extents := lattice.Extents{4, 6, 10, 8}
	gauge, fermion := complexField(extents, 4, 3, 3), complexField(extents, 4, 3)
	for _, c := range []struct {
		d    Description
		view View
		want []int
	}{
		{gauge, View{Layout: "PyQUDA"}, []int{4, 2, 8, 10, 6, 2, 3, 3}},
		{fermion, View{Layout: "pyquda"}, []int{2, 8, 10, 6, 2, 4, 3}},
		{gauge, View{Layout: "milc"}, []int{2, 8, 10, 6, 2, 4, 3, 3}},
		{gauge, View{Layout: "tmlqcd"}, []int{8, 4, 6, 10, 4, 3, 3}},
		{gauge, View{Layout: "qdp", Grid: lattice.Extents{1, 1, 5, 1}}, []int{5, 4, 2, 8, 2, 6, 2, 3, 3}},
		{gauge, View{Layout: "qdp", Grid: lattice.Extents{4, 1, 5, 1}}, []int{20, 4, 96, 3, 3}},
	} {
		if got := must(c.d.ArrayShape(c.view)); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, want %v", c.view, got, c.want)
		}
	}
}

func TestDescribeArray(t *testing.T) {
	extents, quda := lattice.Extents{4, 6, 10, 8}, View{Layout: "quda"}
	for datatype, shape := range map[string][]int{
		"USQCD_D3_ColorVector":  {3, 2, 8, 10, 6, 2, 3},
		"USQCD_D3_ColorMatrix":  {2, 8, 10, 6, 2, 3, 3},
		"USQCD_D3_DiracFermion": {1, 2, 8, 10, 6, 2, 4, 3},
	} {
		if d := must(DescribeArray(extents, quda, dtype.Complex128, shape)); d.Datatype != datatype || NeedsBinX(d) {
			t.Errorf("%v: got %+v", shape, d)
		}
	}
	_, err := DescribeArray(extents, quda, dtype.Complex128, []int{2, 8, 10, 6, 2, 4, 3, 3})
	wantInvalid(t, err, "expected the axes mu=4, parity=2")
	_, err = DescribeArray(extents, quda, dtype.Complex128, []int{4, 8, 10, 6, 4, 3, 3})
	wantInvalid(t, err, "wrong extents")
	_, err = DescribeArray(lattice.Extents{4, 2, 2, 2}, quda, dtype.Float64, []int{2, 2, 2, 2, 2, 2})
	wantInvalid(t, err, "ambiguous")
}

func TestNamedAxesSettleWhereTheSitesBegin(t *testing.T) {
	extents := lattice.Extents{1, 1, 1, 4} // as many sites as directions
	d, _, err := ParseBinX(must(complexField(extents, 4, 3, 3).BinX(View{Layout: "qdp"})), extents)
	if err != nil || !slices.Equal(d.Shape, []int{4, 3, 3}) {
		t.Errorf("got the shape %v and the error %v", d.Shape, err)
	}
}

func TestBinXThatContradictsItself(t *testing.T) {
	extents := lattice.Extents{4, 6, 10, 8}
	text := string(must(complexField(extents, 4, 3, 3).BinX(View{Layout: "quda"})))
	for _, c := range [][3]string{
		{`"even-odd"`, `"lex"`, "not in lex order"},
		{`"quda"`, `"milc"`, "wrong extents"},
		{`"quda"`, `"cps"`, "expected one of"},
		{`name="layout"`, `name="Layout"`, "write its name as layout"},
		{`<parameters>`, `<parameters><param name="node-order" value="y"/>`, "expected x, t or z"},
		{`<parameters>`, `<parameters><param name="site-shape" value="7"/>`, "site-shape"},
	} {
		_, _, err := ParseBinX([]byte(strings.Replace(text, c[0], c[1], 1)), extents)
		wantInvalid(t, err, c[2])
	}
}

// Whatever is accepted must describe itself again in the same words.
func FuzzParseBinX(f *testing.F) {
	m := machines[1]
	for _, code := range append(Layouts(), "") {
		for _, kind := range siteKinds {
			f.Add(must(must(Completed(kind.d, m.extents)).BinX(View{Layout: code, Grid: m.grid})))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		d, view, err := ParseBinX(text, m.extents)
		if err != nil {
			return
		}
		again, againView, err := ParseBinX(must(d.BinX(view)), m.extents)
		if err != nil || !slices.Equal(must(again.ArrayShape(againView)), must(d.ArrayShape(view))) || again.Size() != d.Size() {
			t.Errorf("%+v in %+v came back as %+v in %+v, %v", d, view, again, againView, err)
		}
	})
}
