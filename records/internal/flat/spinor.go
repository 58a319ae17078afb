package flat

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
)

// OpenQCDSpinor is the format in which openQCD exports a Dirac fermion.
var OpenQCDSpinor = define(format.Format{
	Name: "openqcd-spinor", Endings: []string{".sfld"}, Recognise: recogniseSpinor, Writing: &format.Writing{Bits: []int{64}, Fit: fitSpinor},
}, parseSpinor, writeSpinor)

// recogniseSpinor also takes a cut file with a likely norm, unless it has the size of a gauge field.
func recogniseSpinor(head []byte, size int64) bool {
	h, ok := openqcd.ParseSpinor(head)
	if !ok || mayFit(size, openqcd.HeaderSize+openqcd.Header{Dims: h.Dims}.LinksSize()) {
		return false
	}
	return mayFit(size, openqcd.SpinorHeaderSize+spinorOf(h).Size()) || slices.Max(h.Dims[:]) <= 4096 && h.Norm > 1e-20 && h.Norm < 1e20
}

func spinorOf(h openqcd.SpinorHeader) field.Description {
	d := field.Description{
		Extents: h.Dims[:], Element: dtype.Complex128, Shape: []int{4, 3}, Basis: spin.Chiral, BasisReason: "it is in openQCD's format",
		Datatype: "USQCD_D3_DiracFermion", Precision: "D", Colors: 3, Spins: 4, Typesize: openqcd.SpinorSize, Datacount: 1,
	}
	if h.EvenOnly {
		d.Kind, d.Box = field.Half, d.Extents.Box()
		d.Box.Upper[0] /= 2
	}
	return d
}

func parseSpinor(c *configuration) error {
	h, ok := openqcd.ParseSpinor(c.head(openqcd.SpinorHeaderSize))
	if !ok {
		return errs.Damagedf("openqcd-spinor: expected four even extents, 0 or 1, and a norm")
	}
	extents := lattice.Extents(h.Dims[:])
	r := reading{Description: field.WithStoredBasis(spinorOf(h), c.options.StoredBasis)}.scatter(openqcd.SpinorSize, func(x, y, z, t, _ int) int64 {
		if !h.EvenOnly {
			return zFastest(extents, x, y, z, t)
		}
		x = 2*x + (y+z+t)%2
		return zFastest(extents, x, y, z, t) / 2
	})
	c.addPart("openqcd-header", openqcd.SpinorHeaderSize)
	err := c.addData("openqcd-spinor", r)
	c.setBinaryHeader(quark.OpenQCDSpinor, "norm2", h.Norm)
	return err
}

// wholeExtents returns the lattice of a field, or the one of which it is half.
func wholeExtents(d field.Description) lattice.Extents {
	extents := field.BoxOf(d).Extents()
	if d.Kind == field.Half {
		extents[0] *= 2
	}
	return extents
}

func fitSpinor(d field.Description) error {
	switch held := field.Holds(d); {
	case held.Content != field.DiracFermion || held.Count != 1 || held.Colors != 3 || len(d.Extents) != 4 || d.Kind == field.Hypercube:
		return fmt.Errorf("holds one Dirac fermion of three colours in four dimensions, but this is a %s record of %s %v", d.Kind, d.Element, d.Shape)
	case slices.ContainsFunc(wholeExtents(d), func(n int) bool { return n%2 != 0 }):
		return fmt.Errorf("needs even extents, but the lattice is %s", wholeExtents(d))
	case d.Basis != spin.Chiral:
		return fmt.Errorf("is always in the %s basis: %v %[1]s", spin.Chiral, advice.AskForBasis)
	}
	return nil
}

// writeSpinor sums with compensation, since openQCD refuses a norm that is off in its 14th digit.
func writeSpinor(ctx context.Context, out *newFile, o format.Output) error {
	h := openqcd.SpinorHeader{Dims: [4]int(wholeExtents(o.Description)), EvenOnly: o.Kind == field.Half}
	view := field.View{Layout: "tmlqcd", ByteOrder: field.LittleEndian} // which has z fastest too
	if h.EvenOnly {
		if quark.ParityOf(out.target.XML, o.XML) != "even" {
			return errs.Invalidf("openQCD keeps only the even sites alone, and nothing says that this half record holds those: %v", advice.GiveParity)
		}
		nx, ny, nz, nt := h.Dims[0], h.Dims[1], h.Dims[2], h.Dims[3]
		o.Kind, o.Extents, o.Box, view.Layout = field.Field, lattice.Extents{nz / 2, ny, nx, nt}, lattice.Box{}, ""
		o.Storage = evenAlongZ{o.Storage, o.Extents, lattice.Extents{nx / 2, ny, nz, nt}}
	}
	var norm gauge.Sum
	err := writeSites(ctx, out, openqcd.SpinorHeaderSize, o.Source, view, func(block []byte, _ int64) {
		for ; len(block) > 0; block = block[8:] {
			x := math.Float64frombits(binary.LittleEndian.Uint64(block))
			norm.Add(x * x)
		}
	})
	if h.Norm = norm.Value(); err != nil {
		return err
	} else if math.IsNaN(h.Norm) || math.IsInf(h.Norm, 0) {
		return errs.Invalidf("it holds numbers that are not finite, so no true norm can be written")
	}
	_, err = out.WriteAt(h.Marshal(), 0)
	return err
}

// evenAlongZ is Storage for the even sites with z fastest, over one that has them with x fastest.
type evenAlongZ struct {
	sites          lattice.Storage
	alongZ, alongX lattice.Extents // the fastest is halved
}

func (e evenAlongZ) Fetch(dst []byte, m lattice.Move) {
	one, at := m, make([]int, 4)
	for n := range m.Count {
		e.alongZ.Coords(m.Position+n*m.Step, at)
		y, x, t := at[1], at[2], at[3]
		at[0], at[2] = x/2, 2*at[0]+(x+y+t)%2
		one.Position, one.Count = e.alongX.Rank(at), 1
		e.sites.Fetch(dst[int(n)*m.Pitch:], one)
	}
}
