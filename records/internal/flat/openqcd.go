package flat

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

// OpenQCD is the format that openQCD exports. It has no magic number, so it comes last in a table.
var OpenQCD = format.Format{
	Name:      "openqcd",
	Endings:   []string{".openqcd", ".oqcd"},
	Recognise: openqcd.Recognise,
	Open:      opener("openqcd", parseOpenQCD),
	Writing:   openQCDWriting,
}

func parseOpenQCD(file *disk.Contents, options format.Options) (*configuration, error) {
	header := disk.SpanOf(file, "openqcd-header", 0, min(openqcd.HeaderSize, file.Size()))
	h, err := openqcd.Parse(header.All(), file.Size())
	if err != nil {
		return nil, errs.Damagedf("openQCD: %w", err)
	}
	c := &configuration{raw: []disk.Span{header, disk.SpanOf(file, "openqcd-links", openqcd.HeaderSize, h.LinksSize())}}
	// Nothing but the plaquette confirms the extents, so a user may put them in another order.
	if given := options.Extents; len(given) == 4 && [4]int(given) != h.Dims &&
		slices.Equal(slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(h.Dims[:]))) {
		h.Dims, c.summary.UsedExtents = [4]int(given), true
	}
	d, text := describe(h.Dims, 3, 8, ""), headerxml.New(headerxml.OpenQCD)
	for axis, n := range h.Dims {
		text.Entries = append(text.Entries, headerxml.Entry{Key: "n" + "xyzt"[axis:axis+1], Value: strconv.Itoa(n)})
	}
	text.Entries = append(text.Entries, headerxml.Entry{Key: headerxml.PlaquetteKey, Value: fmt.Sprint(h.Plaquette)})
	c.heading, c.claims, c.xml = format.Heading{Description: d}, claimsOfOpenQCD(h), text.Marshal()
	c.stored = func() (format.Stored, error) {
		return format.Stored{
			Parts: []disk.Span{c.links()}, SiteSize: openqcd.LinkSize, Digest: quickUnchecked{},
			Source: func(parts []lattice.Storage) field.Source {
				return field.Source{Description: d, Storage: &gatheredLinks{parts[0], h}}
			},
		}, nil
	}
	return c, nil
}

func claimsOfOpenQCD(h openqcd.Header) format.Claims {
	return format.Claims{List: []format.Claim{{Plaquette: &h.Plaquette, Exact: true}}}
}

// quickUnchecked notices bytes that change between two reads, as format.Unchecked
// does. It borrows MILC's sums for that, which are several times as fast as a CRC.
type quickUnchecked struct{ milcDigest }

func (quickUnchecked) Check(format.Share) error { return format.ErrUnchecked }

// gatheredLinks is Storage of whole sites in rank order, over links in openQCD's order.
type gatheredLinks struct {
	links  lattice.Storage // a position is one link
	header openqcd.Header
}

func (s *gatheredLinks) Fetch(dst []byte, m lattice.Move) {
	var places [4][batchSize]int64
	var site [4]int
	for done := int64(0); done < m.Count; done += batchSize {
		count := min(batchSize, m.Count-done)
		for i := range count {
			if site[0] += int(m.Step); i == 0 || site[0] >= s.header.Dims[0] {
				lattice.Extents(s.header.Dims[:]).Coords(m.Position+(done+i)*m.Step, site[:])
			}
			for direction, place := range s.header.Places(site[0], site[1], site[2], site[3]) {
				places[direction][i] = place
			}
		}
		for direction := range places {
			// The move may want only some of a site's bytes.
			start := direction * openqcd.LinkSize
			from, to := max(m.Skip, start), min(m.Skip+m.Size, start+openqcd.LinkSize)
			if from < to {
				part := lattice.Move{Skip: from - start, Size: to - from, Pitch: m.Pitch}
				fetchScattered(dst[int(done)*m.Pitch+from-m.Skip:], s.links, places[direction][:count], part)
			}
		}
	}
}
