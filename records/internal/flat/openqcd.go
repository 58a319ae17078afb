package flat

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/report/advice"
)

// OpenQCD is the format that openQCD exports. DDalphaAMG's files have the same header and size, so it reads them too.
var OpenQCD = format.Format{
	Name:      "openqcd",
	Types:     []string{"openqcd", "ddalphaamg"},
	Recognise: recogniseOpenQCD,
	Open:      opener("openqcd", parseOpenQCD),
	Endings:   []string{".openqcd", ".oqcd"},
	Writing:   openQCDWriting,
}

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
	// A file is measured whole if it has at most smallFile bytes, or up to measuredFile if its sample leaves a doubt.
	smallFile, measuredFile = 1 << 20, 64 << 20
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
	if c.data.Length <= smallFile || c.data.Length <= measuredFile && len(near) != 1 {
		for i, l := range all {
			g, err := measure.Links(context.Background(), l.input(c.file, c.data.Offset))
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
