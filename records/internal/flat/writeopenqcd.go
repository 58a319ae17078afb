package flat

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

var openQCDWriting = &format.Writing{OneField: true, Bits: []int{64}, Claims: true, Fit: fitOpenQCD, Create: oneField("openqcd", writeOpenQCD)}

// thriceKey names the header's own number in the record's XML, so that a copy has it to the last bit.
const thriceKey = "three_times_plaquette"

func fitOpenQCD(d field.Description) error {
	_, err := linksOf(d, 3)
	if err == nil && slices.ContainsFunc(d.Extents, func(n int) bool { return n%2 != 0 }) {
		return fmt.Errorf("needs even extents, but the lattice is %s", d.Extents)
	}
	return err
}

func writeOpenQCD(ctx context.Context, out *newFile, o format.Output) error {
	h := openqcd.Header{Dims: [4]int(o.Extents), Plaquette: plaquetteForOpenQCD(ctx, o)}
	head := h.Marshal()
	for _, e := range headerxml.Parse(o.XML, headerxml.OpenQCD).Entries {
		if thrice, err := strconv.ParseFloat(e.Value, 64); err == nil && e.Key == thriceKey && thrice/3 == h.Plaquette {
			openqcd.SetThrice(head, thrice)
		}
	}
	if _, err := out.WriteAt(head, 0); err != nil {
		return err
	}
	const blockSites = parallel.BlockSize / oddSiteSize
	oddSites := h.LinksSize() / oddSiteSize
	return parallel.Each(ctx, (oddSites+blockSites-1)/blockSites, func(n int64) error {
		buffer, first := parallel.Buffer(), n*blockSites
		defer parallel.Recycle(buffer)
		block := buffer[:min(blockSites, oddSites-first)*oddSiteSize]
		if err := disk.Guard(func() error { fetchOddSites(block, o.Source, &h, first); return nil }); err != nil {
			return err
		}
		_, err := out.WriteAt(block, openqcd.HeaderSize+first*oddSiteSize)
		report.Advance(ctx, int64(len(block)))
		return err
	})
}

// plaquetteForOpenQCD keeps the claim of the openQCD file that the links came from. With
// Schrödinger-functional boundaries it counts links that are not stored, and openQCD aborts
// on any other. Only a claim that rounding to 32 bits has spoilt gives way to a fresh one.
func plaquetteForOpenQCD(ctx context.Context, o format.Output) float64 {
	const summing, rounding = 1e-15, 1e-6
	claim, err := strconv.ParseFloat(headerxml.OpenQCDPlaquette(o.XML), 64)
	off := math.Abs(claim - o.Measured.Plaquette)
	switch {
	case err == nil && off <= summing:
		return claim
	case err == nil && off > rounding:
		report.Notef(ctx, "the new file keeps the claimed plaquette %.12g, which openQCD tests, though the stored links alone give %.12g", claim, o.Measured.Plaquette)
		return claim
	}
	return o.Measured.Plaquette
}

// An odd site holds eight links.
const oddSiteSize = 8 * openqcd.LinkSize

// fetchOddSites fills dst with the file's bytes for odd sites from the first on.
func fetchOddSites(dst []byte, links field.Source, h *openqcd.Header, first int64) {
	count, zStep := int64(len(dst)/oddSiteSize), int64(h.Dims[0])*int64(h.Dims[1])
	// Each of the eight links is fetched for a whole line of sites along z.
	for slot := range int64(8) {
		for done := int64(0); done < count; {
			site, direction := h.Link(8*(first+done) + slot)
			n := min(count-done, int64(h.Dims[2]-site[2]+1)/2, int64(h.Dims[2]/2)-(first+done)%int64(h.Dims[2]/2))
			links.Storage.Fetch(dst[done*oddSiteSize+slot*openqcd.LinkSize:], lattice.Move{
				Position: links.Extents.Rank(site[:]), Step: 2 * zStep, Count: n,
				Skip: direction * openqcd.LinkSize, Size: openqcd.LinkSize, Pitch: oddSiteSize,
			})
			done += n
		}
	}
	if links.BigEndian {
		for ; len(dst) > 0; dst = dst[8:] {
			binary.LittleEndian.PutUint64(dst, binary.BigEndian.Uint64(dst))
		}
	}
}
