package convert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

// A reshaped field is a record as it will be stored, and what that took.
type reshaped struct {
	field.Source
	before field.Description
	// named means that a bare record was declared to be a gauge field.
	named bool
}

func bitsOf(d field.Description) int { return 8 * d.Element.Word().Size() }

func (r reshaped) floatChanged() bool { return bitsOf(r.Description) != bitsOf(r.before) }

func (r reshaped) rowsChanged() bool { return !slices.Equal(r.Shape, r.before.Shape) }

// verbatim reports whether the numbers are stored as they were.
func (r reshaped) verbatim() bool { return !r.floatChanged() && !r.rowsChanged() }

// reshape applies the options to a source. It reads nothing, so a source without Storage tries them out.
func (c *conversion) reshape(source field.Source) (r reshaped, err error) {
	if _, isLinks := field.LinksOf(source.Description); c.Gauge && !isLinks {
		if source.Description, err = asGauge(source.Description); err != nil {
			return r, err
		}
		r.named = true
	}
	r.before = source.Description
	links, isLinks := field.LinksOf(source.Description)
	rows, bits := cmp.Or(c.Rows, links.Rows), c.Float
	if c.Flat != nil {
		if rows, bits, err = c.flatShape(source.Description); err != nil {
			return r, err
		}
	}
	switch {
	case !isLinks || rows == links.Rows:
	case rows > links.Colors:
		return r, errs.Invalidf("--rows %d: its links have only %d", rows, links.Colors)
	case rows < links.Rows && c.Packaging.Container == packing.DIME:
		return r, errs.Invalidf("--rows %d: a DIME file cannot say that rows are missing: write ILDG or NERSC", rows)
	case rows < links.Rows:
		source, err = field.DropRows(source, rows)
	default:
		source, err = field.WithRows(source, rows)
	}
	if err != nil {
		return r, fmt.Errorf("--rows %d: %w", rows, err)
	}
	r.Source = field.WithFloat(source, bits)
	return r, nil
}

// asGauge takes the user's word that a record is a gauge field.
func asGauge(d field.Description) (field.Description, error) {
	element, isFloat := d.Element.Word().Complex()
	if d.Kind != field.Field || len(d.Extents) != 4 || !isFloat {
		return d, errs.Invalidf("--type gauge: expected a field of floating-point numbers in four dimensions, found a %s record of %s", d.Kind, d.Element)
	}
	if d.Element == element && len(d.Shape) == 3 && d.Shape[0] == 4 && d.Shape[1] == d.Shape[2]-1 {
		d.Gauge = "su" // it lost its ILDG records, as in DIME, but not its shape
		return d, nil
	}
	links, fits := field.AsLinks(d)
	if !fits {
		return d, errs.Invalidf("--type gauge: a site has %d numbers of %d bits, but four links of SU(2) have 32, and of SU(3) 72: check --dims and --precision",
			d.SiteSize()/d.Element.Word().Size(), bitsOf(d))
	}
	return links, nil
}

// flatShape returns the rows and the bits in which a format of one gauge field will hold a record.
func (c *conversion) flatShape(d field.Description) (rows, bits int, err error) {
	name, holds := c.Flat.Name, c.Flat.Writing
	links, isLinks := field.LinksOf(d)
	rows, bits = cmp.Or(c.Rows, links.Colors), cmp.Or(c.Float, bitsOf(d))
	if !slices.Contains(holds.Bits, bits) {
		bits = holds.Bits[0]
	}
	switch {
	case !isLinks:
		err = errs.Invalidf("--format %s holds one gauge field, but this is a %s record of %s %v: choose another with --records, or add --type gauge if it is one",
			name, d.Kind, d.Element, d.Shape)
	case !slices.Contains(holds.Colors, links.Colors):
		err = errs.Invalidf("--format %s cannot hold links of %d × %[2]d", name, links.Colors)
	case rows < links.Colors && !mayDropRow(holds, links, rows):
		err = errs.Invalidf("--format %s cannot hold these links with %d of their %d rows: leave out --rows", name, rows, links.Colors)
	case holds.EvenExtents && slices.ContainsFunc(d.Extents, func(n int) bool { return n%2 != 0 }):
		err = errs.Invalidf("--format %s needs even extents, but the lattice is %s", name, d.Extents)
	}
	return rows, bits, err
}

// mayDropRow allows only what a reader will rebuild rightly, which is the last row of SU(N).
func mayDropRow(holds *format.Writing, links field.Links, rows int) bool {
	return holds.DropsRow && rows == links.Colors-1 && (links.Group != "sp" || links.Colors == 2)
}
