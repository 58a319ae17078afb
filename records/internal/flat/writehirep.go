package flat

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/codec/hirep"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

var hiRepWriting = &format.Writing{OneField: true, Bits: []int{64}, Claims: true, Fit: fitHiRep, Create: oneField("hirep", writeHiRep)}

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
