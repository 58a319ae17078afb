package flat

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/codec/hirep"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

// HiRep is the format of HiRep's gauge fields.
var HiRep = define(format.Format{
	Name: "hirep", Endings: []string{".hirep"}, Recognise: recogniseHiRep,
	Writing: &format.Writing{Bits: []int{64}, Claims: true, Fit: fitHiRep},
}, parseHiRep, writeHiRep)

const hiRepRoot = "hirepHeader"

// recogniseHiRep also takes a cut file, if its plaquette is likely.
func recogniseHiRep(head []byte, size int64) bool {
	h, ok := hirep.Parse(head)
	return ok && (isLikelyPlaquette(h.Plaquette) || mayFit(size, hirep.HeaderSize+h.Volume()*int64(64*h.Colors*h.Colors)))
}

func parseHiRep(c *configuration) error {
	h, ok := hirep.Parse(c.head(hirep.HeaderSize))
	if !ok {
		return errs.Damagedf("hirep: expected the number of colours, four extents and a plaquette")
	}
	extents := lattice.Extents(h.Dims[:])
	place := func(x, y, z, t, link int) int64 { return 4*zFastest(extents, x, y, z, t) + int64(link+1)%4 }
	r := linksReading(extents, h.Colors, 8, true).scatterAlongZ(place)
	c.addPart("hirep-header", hirep.HeaderSize)
	switch half := c.fits(c.end() + r.size()/2); {
	case half && h.Colors == 2:
		r = quaternions(r, place)
	case half:
		return errs.Unsupportedf("it is HiRep's, with half the numbers that links of SU(%d) have, as for SO(N) or Sp(N), and those are not supported", h.Colors)
	case c.fits(c.end() + r.size() + 16*h.Volume()):
		return errs.Unsupportedf("it is HiRep's, with two four-fermion fields beside the links, and those are not supported")
	}
	err := c.addData("hirep-links", r)
	c.setBinaryHeader(hiRepRoot, headerxml.PlaquetteKey, h.Plaquette)
	return err
}

// quaternions reads each link's q0 to q3 as its first row, (q0 + i q3, −q2 + i q1).
func quaternions(r reading, place placing) reading {
	r = r.scatter(8, func(x, y, z, t, word int) int64 { return 4*place(x, y, z, t, word/4) + int64(4-word%4)%4 })
	unsigned := r.arrange
	r.rows, r.arrange = 1, func(words lattice.Storage) lattice.Storage { return thirdNegated{unsigned(words)} }
	return r
}

// thirdNegated changes the sign of the third of every four big-endian doubles.
type thirdNegated struct{ lattice.Storage }

func (s thirdNegated) Fetch(dst []byte, m lattice.Move) {
	s.Storage.Fetch(dst, m)
	for site := range int(m.Count) {
		for at := (32 + 16 - m.Skip%32) % 32; at < m.Size; at += 32 {
			dst[site*m.Pitch+at] ^= 0x80
		}
	}
}

func fitHiRep(d field.Description) error {
	links, _ := field.LinksOf(d)
	_, err := linksOf(d, max(2, min(links.Colors, hirep.MaxColors)))
	if err == nil && slices.Max(d.Extents) > hirep.MaxExtent {
		return fmt.Errorf("has extents of at most %d, but the lattice is %s", hirep.MaxExtent, d.Extents)
	}
	return err
}

func writeHiRep(ctx context.Context, out *newFile, o format.Output) error {
	h := hirep.Header{Colors: o.Shape[2], Dims: [4]int(o.Extents), Plaquette: o.Measured.Plaquette}
	if o.Measured.OpenBoundary && h.Dims[3] > 1 {
		h.Plaquette = o.Measured.OpenPlaquette
	}
	// With Schrödinger-functional boundaries HiRep counts plaquettes in its own way, so its claim goes back to it.
	if carried := headerxml.Parse(o.XML, hiRepRoot).Claims().List; o.Measured.ZeroStart && carried != nil && math.Abs(*carried[0].Plaquette-h.Plaquette) > 1e-6 {
		h.Plaquette = *carried[0].Plaquette
	}
	if _, err := out.WriteAt(h.Marshal(), 0); err != nil {
		return err
	}
	// tmLQCD's memory has HiRep's order of sites and of links.
	return writeSites(ctx, out, hirep.HeaderSize, o.Source, field.View{Layout: "tmlqcd", ByteOrder: field.BigEndian}, func([]byte, int64) {})
}
