package field

import (
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

func TestWhatARecordHolds(t *testing.T) {
	for _, c := range []struct {
		datatype         string
		words, datacount int
		content          Content
		count            int
	}{
		{"USQCD_F3_ColorMatrix", 18, 4, GaugeLinks, 1},
		{"GRID_F_LorentzVector4_ColourMatrix2", 8, 4, GaugeLinks, 1},
		{"QUDA_FNc3_GaugeField", 18, 4, GaugeLinks, 1},
		{"USQCD_F3_ColorMatrix", 18, 1, ColorMatrix, 1},
		{"USQCD_F3_ColorVector", 6, 3, ColorVector, 3},
		{"USQCD_F3_ColorVector", 6, 4, ColorVector, 4},
		{"USQCD_F4_DiracFermion", 32, 4, DiracFermion, 4},
		{"USQCD_F3_DiracPropagator", 288, 1, DiracPropagator, 1},
		{"QUDA_FNs4Nc3_ColorSpinorField", 24, 8, DiracFermion, 8},
		{"QUDA_FNs1Nc3_ColorSpinorField", 6, 8, ColorVector, 8},
		{"GRID_F_SpinVector4_ColourVector3", 24, 1, DiracFermion, 1},
		{"GRID_F_SpinMatrix4_ColourMatrix3", 288, 1, DiracPropagator, 1},
		{"GRID_F_LorentzVector4_ColourVector3", 6, 4, ColorVector, 4},
		{"USQCD_F3_ColorMatrix", 72, 1, GaugeLinks, 1},
		{"QUDA_FNc3_GaugeField", 72, 1, GaugeLinks, 1},
		{"Lattice", 24, 1, DiracFermion, 1},
		{"Lattice", 288, 1, DiracPropagator, 1},
		{"Lattice", 6, 4, ColorVector, 4},
		{"Lattice", 24, 12, DiracFermion, 12},
		{"USQCD_F_Complex", 2, 3, PlainNumbers, 1},
		{"USQCD_F_Real", 18, 4, PlainNumbers, 1},
		{"mine", 24, 3, PlainNumbers, 1},
	} {
		d := Description{Extents: lattice.Extents{2, 2, 2, 2}, Datatype: c.datatype, Typesize: 4 * c.words, Datacount: c.datacount}
		d.Element, d.Shape, _ = SiteShape(scidac.Record{Datatype: d.Datatype, Typesize: d.Typesize, Datacount: d.Datacount}, dtype.Float32)
		if got := Holds(d); got.Content != c.content || got.Count != c.count {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOnlyStepsThatChangeNumbersCount(t *testing.T) {
	whole, short := complexField(machines[0].extents, 4, 3, 3), complexField(machines[0].extents, 4, 2, 3)
	short.Gauge = "su"
	for _, c := range []struct {
		d    Description
		view View
		want bool
	}{
		{whole, View{Layout: "tmlqcd", Float: 64}, false},
		{whole, View{Float: 32}, true},
		{short, View{Order: lattice.EvenOdd}, false},
		{short, View{Layout: "milc"}, true},
	} {
		if got := must(ChangesNumbers(c.d, c.view)); got != c.want {
			t.Errorf("%v in %+v: got %v", c.d.Shape, c.view, got)
		}
	}
}
