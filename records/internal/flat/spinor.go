package flat

import (
	"slices"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

// OpenQCDSpinor is the format in which openQCD exports a Dirac fermion.
var OpenQCDSpinor = define(format.Format{Name: "openqcd-spinor", Recognise: recogniseSpinor}, parseSpinor, nil)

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
	c.setBinaryHeader("openqcdSpinorHeader", "norm2", h.Norm)
	return err
}
