package flat

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// OpenQCD is the format that openQCD exports. DDalphaAMG's files have the same header and size, so it reads them too.
var OpenQCD = define(format.Format{
	Name: "openqcd", Endings: []string{".openqcd", ".oqcd"}, Types: []string{"openqcd", "ddalphaamg"}, Recognise: recogniseOpenQCD,
	Writing: &format.Writing{Bits: []int{64}, Claims: true, Fit: fitOpenQCD},
}, parseOpenQCD, writeOpenQCD)

// OpenQCDPart is known only so that it is not passed over.
var OpenQCDPart = format.Format{Name: "openqcd-part", Recognise: openqcd.IsPart, Open: opener("openqcd-part", func(*configuration) error {
	return errs.Unsupportedf("it is openQCD's file of one block or process, and those are not supported: have openQCD export the whole field")
})}

// recogniseOpenQCD takes even extents that fit the size. So that a cut file is
// reported and not passed over, it also takes likely extents with a likely plaquette.
func recogniseOpenQCD(head []byte, size int64) bool {
	h, ok := openqcd.Parse(head)
	return ok && (mayFit(size, openqcd.HeaderSize+h.LinksSize()) || slices.Max(h.Dims[:]) <= 4096 && isLikelyPlaquette(h.Plaquette))
}

func isLikelyPlaquette(p float64) bool { return math.Abs(p) > 1e-9 && math.Abs(p) < 1.5 }

// A lookalike is one of the programs that write openQCD's header.
type lookalike struct {
	format string
	reading
	hint string // how to ask for it
}

// lookalikesOf returns the readings of a header, openQCD's own first.
func lookalikesOf(dims lattice.Extents) []lookalike {
	exchanged := exchangeXZ(dims)
	ddalphaamg := linksReading(exchanged, 3, 8, false).scatter(openqcd.LinkSize, func(x, y, z, t, link int) int64 {
		return 4*exchanged.Rank([]int{x, y, z, t}) + int64(3-link)
	})
	all := []lookalike{
		{"openqcd", openQCDReading(dims), ""},
		{"ddalphaamg", ddalphaamg, fmt.Sprintf("If DDalphaAMG wrote it, %v ddalphaamg.", advice.GiveType)},
	}
	if dims[0] != dims[2] {
		all = append(all, lookalike{"openqcd", openQCDReading(exchanged), fmt.Sprintf("If PyQUDA wrote it, with x and z exchanged, %v %s.", advice.GiveExtents, exchanged)})
	}
	return all
}

func openQCDReading(extents lattice.Extents) reading {
	h := &openqcd.Header{Dims: [4]int(extents)}
	return linksReading(extents, 3, 8, false).scatterAlongZ(h.Place)
}

func parseOpenQCD(c *configuration) error {
	h, ok := openqcd.Parse(c.head(openqcd.HeaderSize))
	if !ok {
		return errs.Damagedf("openqcd: expected four even extents and a plaquette")
	}
	c.addPart("openqcd-header", openqcd.HeaderSize)
	all := c.askedFor(lookalikesOf(h.Dims[:]))
	if err := c.addData("openqcd-links", all[0].reading); err != nil {
		return err
	}
	chosen, isSure, err := c.byPlaquette(all, h.Plaquette)
	if err != nil {
		return err
	}
	if chosen.format == "openqcd" && [4]int(chosen.Extents) != h.Dims && !c.summary.UsedExtents {
		c.notef("its header has x and z exchanged, as PyQUDA writes it: the plaquette shows the extents to be %s", chosen.Extents)
	}
	c.summary.Format, c.reading = chosen.format, chosen.reading
	var lastBit []headerxml.Entry
	if thrice := openqcd.Thrice(c.head(openqcd.HeaderSize)); 3*h.Plaquette != thrice {
		lastBit = append(lastBit, headerxml.Entry{Key: thriceKey, Value: fmt.Sprint(thrice)})
	}
	c.setBinaryHeader(chosen.format+"Header", headerxml.PlaquetteKey, h.Plaquette, lastBit...)
	// DDalphaAMG only prints the claim, so the programs that make its files may have rounded it.
	claim := &c.claims.List[0]
	claim.Exact, claim.UnusedSlice = chosen.format == "openqcd", false
	for _, other := range all[1:] {
		if !isSure && other.hint != chosen.hint {
			claim.Causes = append(claim.Causes, other.hint)
		}
	}
	return nil
}

// askedFor keeps the readings that the options allow. Nothing but the plaquette confirms the extents, so they may come in any order.
func (c *configuration) askedFor(all []lookalike) []lookalike {
	if typed := slices.DeleteFunc(slices.Clone(all), func(l lookalike) bool { return l.format != c.options.Type }); len(typed) > 0 {
		all = typed
	}
	given := c.options.Extents
	if !slices.Equal(slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(all[0].Extents))) {
		return all
	}
	c.summary.UsedExtents = !slices.Equal(given, all[0].Extents)
	if all = slices.DeleteFunc(all, func(l lookalike) bool { return !slices.Equal(l.Extents, given) }); len(all) == 0 {
		return []lookalike{{"openqcd", openQCDReading(given), ""}}
	}
	return all
}

const (
	// sampleSpread is several times the error of a sample's plaquette.
	sampleSpread = 0.1
	// A file is measured whole if it has at most smallFile bytes, or if its sample leaves a doubt.
	smallFile = 1 << 20
)

// byPlaquette returns the reading that gives the claimed plaquette. A wrong reading of a thermalised
// field gives next to nothing, so a sample tells. The verdict tests the choice on the whole file.
func (c *configuration) byPlaquette(all []lookalike, claim float64) (_ lookalike, isSure bool, _ error) {
	if len(all) == 1 {
		return all[0], true, nil
	}
	near := slices.DeleteFunc(slices.Clone(all), func(l lookalike) bool {
		return !(math.Abs(l.sample(c.file, c.data.Offset).Plaquette-claim) < sampleSpread)
	})
	if c.data.Length <= smallFile || len(near) != 1 {
		for i, l := range all {
			g, err := c.measured(l.reading)
			standing := measure.Judge(format.Claims{List: []format.Claim{{Plaquette: &claim, Exact: l.format == "openqcd"}}}, g).Standing
			if err != nil || standing == measure.Holds || standing == measure.Excused && i == 0 {
				return l, true, err
			}
		}
	}
	if len(near) == 0 {
		return all[0], false, nil
	}
	return near[0], len(near) == 1, nil
}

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
		lattice.SwapWords(dst, 8)
	}
}
