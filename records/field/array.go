package field

import (
	"cmp"
	"slices"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// ArrayShape returns the shape of the whole payload in a view, slowest axis first.
func (d Description) ArrayShape(view View) ([]int, error) {
	p, err := planOf(d, view)
	if err != nil {
		return nil, err
	}
	return lengths(p.axes().all()), nil
}

// DescribeArray is the inverse of ArrayShape. An array whose leading axes are
// those of a field in the view is a Field. Any other is Global if it has at
// most one axis, and otherwise an error. The view's Float is ignored.
func DescribeArray(extents lattice.Extents, view View, element dtype.Type, shape []int) (Description, error) {
	d := Description{Extents: extents, Element: element}
	g, err := geometryOf(d, view)
	err = cmp.Or(view.CheckForWriting(), err)
	if err != nil {
		return d, err
	}
	want := g.axes(d)
	readings := g.readings(want, numberedAxes("", shape), func(found, want binx.Axis) bool { return found.Len() == want.Len() })
	switch {
	case len(readings) == 1:
		return d.withAxes(extents, view, readings[0])
	case len(readings) > 1:
		return d, errs.Invalidf("the shape %v is ambiguous: its axes %s may begin in more than one place; write a payload and a binx.xml instead", shape, spell(want.sites))
	case len(shape) <= 1:
		d.Kind, d.Shape = Global, shape
		return Completed(d, extents)
	default:
		return d, errs.Invalidf("wrong extents: expected an array whose leading axes are %s, found the shape %v", g.expected(want), shape)
	}
}

// readings returns each way to find the wanted nodes and sites among an array's
// axes. Where fields lie apart, any number of axes may count them.
func (g geometry) readings(want payloadAxes, axes []binx.Axis, same func(found, want binx.Axis) bool) (readings []payloadAxes) {
	first := len(want.nodes)
	for cut := first; cut+len(want.sites) <= len(axes); cut++ {
		end := cut + len(want.sites)
		found := payloadAxes{axes[:first], axes[first:cut], axes[cut:end], axes[end:]}
		if slices.EqualFunc(found.nodes, want.nodes, same) && slices.EqualFunc(found.sites, want.sites, same) {
			readings = append(readings, found)
		}
		if !g.code.apart || len(want.sites) == 0 {
			break
		}
	}
	return readings
}

func (g geometry) expected(want payloadAxes) string {
	text := spell(slices.Concat(want.nodes, want.sites))
	if g.code.apart {
		text += " (with an axis of directions or of fields, if there is one, before " + want.sites[0].Name + ")"
	}
	return text
}

// withAxes completes a description from the axes of its payload, and checks
// that the view would give it those axes. A Shape that it has already is kept.
func (d Description) withAxes(extents lattice.Extents, view View, axes payloadAxes) (Description, error) {
	fields := slices.DeleteFunc(lengths(axes.fields), func(n int) bool { return n == 1 })
	stated := d.Shape
	d.Shape = slices.Concat(fields, lengths(axes.item))
	if err := d.checkSize(); err != nil {
		return d, err
	}
	if stated != nil {
		if Product(stated) != Product(d.Shape) {
			return d, errs.Invalidf("the site-shape %v does not have the %d numbers that the axes give a site", stated, Product(d.Shape))
		}
		d.Shape = stated
	}
	view.Float = 0
	if view.code().apart && HasSites(d) && d.Typesize == 0 {
		d.Datacount = cmp.Or(d.Datacount, Product(fields))
	}
	d, err := Completed(d, extents)
	if err != nil {
		return d, err
	}
	p, err := planOf(d, view)
	switch {
	case err != nil:
		return d, err
	case p.shown.SiteSize() != d.SiteSize():
		return d, errs.Invalidf("the layout %s has every row of a link, but the shape of a site is %v", p.code.name, d.Shape)
	case p.fields != Product(fields):
		return d, errs.Invalidf("the layout %s keeps the %d directions or fields of this record apart: expected the axes %s, found the shape %v",
			p.code.name, p.fields, spell(p.axes().all()), lengths(axes.all()))
	}
	return d, nil
}
