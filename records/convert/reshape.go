package convert

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// nameLinks takes the user's word that records are gauge fields.
func nameLinks(_ context.Context, b *Batch) error {
	if !b.options.Gauge {
		return nil
	}
	return b.each(func(r Record) (Record, error) {
		if isLinks(r) {
			return r, nil
		}
		links, err := asGauge(r.Description)
		if err != nil {
			return r, r.wrap(err)
		}
		r.Description = links
		return r.Then(func(reading *Reading, c *Content) error {
			c.Description = links
			g, err := reading.measureOnce(c)
			if err == nil && !(g.Unitarity <= measure.UnitarityTolerance) {
				report.Notef(reading.ctx, "%s: as a gauge field its links are not unitary (by %.2g): check %v and %v",
					r.Label, g.Unitarity, advice.OptionExtents, advice.OptionWordSize)
			}
			return err
		}), nil
	})
}

func asGauge(d field.Description) (field.Description, error) {
	element, isFloat := d.Element.Word().Complex()
	if d.Kind != field.Field || len(d.Extents) != 4 || !isFloat {
		return d, errs.Invalidf("%v: expected a field of floating-point numbers in four dimensions, found a %s record of %s", advice.OptionGauge, d.Kind, d.Element)
	}
	lacksARow := len(d.Shape) == 3 && d.Shape[0] == 4 && d.Shape[1] == d.Shape[2]-1
	if d.Element == element && lacksARow {
		d.Gauge = "su" // it lost its ILDG records, as in DIME, but not its shape
		return d, nil
	}
	links, fits := field.AsLinks(d)
	if !fits {
		return d, errs.Invalidf("%v: a site has %d numbers of %d bits, but four links of SU(2) have 32, and of SU(3) 72: check %v and %v",
			advice.OptionGauge, d.SiteSize()/d.Element.Word().Size(), bitsOf(d), advice.OptionExtents, advice.OptionWordSize)
	}
	return links, nil
}

// reshape gives each record the rows and the bits that the options and the format ask for.
func reshape(_ context.Context, b *Batch) error {
	return b.each(func(r Record) (_ Record, err error) {
		before := bitsOf(r.Description)
		bits := cmp.Or(b.options.Float, before)
		if held := b.format.Writing.Bits; held != nil && !slices.Contains(held, bits) {
			bits = held[0]
		}
		if isLinks(r) {
			if r, err = b.reshapeLinks(r); err != nil {
				return r, err
			}
		}
		if before == 0 || b.options.Float == 0 && bits == before && bits == bitsOf(r.Description) {
			return r, nil
		}
		if bits != bitsOf(r.Description) { // an earlier step may have widened the numbers, but not their metadata
			r, err = r.WithSites(func(s field.Source) (field.Source, error) { return field.WithFloat(s, bits), nil })
		}
		return r.Then(func(reading *Reading, c *Content) error {
			switch {
			case bits < before:
				reading.note("the numbers of %s were rounded from 64 to 32 bits")
			case bits > before && isLinks(r) && !b.options.Reunitarize:
				reading.note(fmt.Sprintf("the links of %%s were widened to 64 bits, but are still unitary only to about 1e-7: "+
					"add %v if a code is to start from them", advice.OptionReunitarize))
			}
			return restateBits(c, bits)
		}), err
	})
}

// reshapeLinks projects links if that was asked for, and gives them the rows that are to be stored.
func (b *Batch) reshapeLinks(r Record) (_ Record, err error) {
	o, holds := b.options, b.format.Writing
	links, _ := field.LinksOf(r.Description)
	rows := cmp.Or(o.Rows, links.Rows)
	if holds.OneField || b.Code != "" {
		rows = cmp.Or(o.Rows, links.Colors)
	}
	switch {
	case rows > links.Colors:
		return r, r.wrap(errs.Invalidf("%v %d: its links have only %d", advice.OptionRows, rows, links.Colors))
	case o.Rows != 0 && rows < links.Colors && !holds.DropsRows:
		return r, r.wrap(errs.Invalidf("the format %s cannot say that rows are missing: leave out %v, or write ILDG or NERSC",
			strings.ToUpper(b.format.Name), advice.OptionRows))
	}
	if o.Reunitarize {
		if r, err = b.reunitarize(r, rows); err != nil {
			return r, err
		}
	}
	if now, _ := field.LinksOf(r.Description); now.Rows != rows {
		if r, err = r.WithSites(func(s field.Source) (field.Source, error) { return withRows(s, rows) }); err != nil {
			return r, err
		}
	}
	if b.Code != "" && rows == links.Colors {
		r = r.Then(func(_ *Reading, c *Content) error { c.Description = asQIOLinks(c.Description); return nil })
	}
	// Only ILDG can say what the user did: that this is a gauge field, or that rows are missing.
	codeReadsILDG := o.For != "" && o.WantsILDG()
	if !holds.OneField && (o.Gauge || rows < links.Rows || codeReadsILDG) {
		r = r.Then(func(reading *Reading, c *Content) error { b.nameInILDG(reading.ctx, r.Label, c); return nil })
	}
	return r, nil
}

// asQIOLinks describes whole links as four colour matrices, which is what QDP++ and MILC ask QIO for.
func asQIOLinks(d field.Description) field.Description {
	links := field.DescribeLinks(d.Extents, d.Shape[2], d.Element, d.Date)
	links.Gauge = d.Gauge
	return links
}

func withRows(s field.Source, rows int) (_ field.Source, err error) {
	links, _ := field.LinksOf(s.Description)
	if s, err = field.WithRows(s, links.Colors); err == nil {
		s, err = field.DropRows(symplecticBy(s, rows), rows)
	}
	if err != nil {
		return s, fmt.Errorf("%v %d: %w", advice.OptionRows, rows, err)
	}
	return s, nil
}

// symplecticBy takes a wish for half the rows as the word that links are in Sp(N), which a
// NERSC file cannot say. Dropping the rows tests that.
func symplecticBy(s field.Source, rows int) field.Source {
	if links, _ := field.LinksOf(s.Description); links.Colors >= 4 && 2*rows == links.Colors && cmp.Or(links.Group, "su") == "su" {
		s.Gauge = "sp"
	}
	return s
}

// nameInILDG gives links their true name. A reader takes the group from it, so su3gauge on another N cannot stay.
func (b *Batch) nameInILDG(ctx context.Context, label string, c *Content) {
	links, _ := field.LinksOf(c.Description)
	given := cmp.Or(c.ILDG, new(format.ILDG))
	name := fmt.Sprintf("%s%dgauge", cmp.Or(links.Group, "su"), links.Colors)
	if links.Rows == links.Colors && strings.HasPrefix(given.Field, name) && b.Code == "" {
		name = given.Field
	} else if given.Field != "" && given.Field != name {
		report.Notef(ctx, "%s: ILDG's name for it changes from %.40q to %s", label, given.Field, name)
	}
	c.ILDG = &format.ILDG{Field: name, LFN: cmp.Or(given.LFN, b.defaultLFN())}
}

// defaultLFN is for links that have no LFN, since Grid cannot read ILDG without one.
func (b *Batch) defaultLFN() string { return "lfn://" + filepath.Base(b.Path) }

// Grid and tmLQCD each state the precision in a frame of their own.
var statedBits = regexp.MustCompile(`(<floating_point>\s*IEEE|<precision>\s*)(32|64)`)

func restateBits(c *Content, bits int) error {
	return editFormats(c, func(text []byte) []byte { return statedBits.ReplaceAll(text, fmt.Appendf(nil, "${1}%d", bits)) })
}

// editFormats changes the text of each frame in which another program describes the data.
func editFormats(c *Content, edit func([]byte) []byte) error {
	c.Frames = slices.Clone(c.Frames)
	for n, frame := range c.Frames {
		if qio.RoleOf(frame.Type) != qio.RoleFormat {
			continue
		}
		text, err := frame.Bytes()
		if err != nil {
			return err
		}
		c.Frames[n] = format.FrameOf(frame.Type, edit(text))
	}
	return nil
}

// suitFormat refuses what the format cannot hold.
func suitFormat(_ context.Context, b *Batch) error {
	holds := b.format.Writing
	if holds.OneField && len(b.Records) != 1 {
		return errs.Invalidf("the format %s holds one field, but there are %d records: choose one with %v", b.format.Name, len(b.Records), advice.OptionRecords)
	}
	for _, r := range b.Records {
		if holds.Fit == nil {
			break
		}
		if err := holds.Fit(r.Description); err != nil {
			return r.wrap(errs.Invalidf("the format %s %w", b.format.Name, err))
		}
	}
	return nil
}
