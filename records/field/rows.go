package field

import (
	"cmp"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/system/fault"
)

// rowsStep makes links whole, as every code keeps them in memory.
func rowsStep(d Description, view View) (*step, error) {
	links, isLinks := LinksOf(d)
	if view.Layout == "" || !isLinks || links.Rows == links.Colors {
		return nil, nil
	}
	shown, group, err := withRows(d, links.Colors)
	if err != nil {
		return nil, view.code().refuse(err)
	}
	return &step{
		shown: shown, changesNumbers: true,
		show:  func(s Source) Source { return rebuilt(s, shown, group) },
		store: func(s Source) Source { return shortened(rebuildable(s, group), d) },
	}, nil
}

// withRows describes a gauge field with all rows of each link, or with only those
// from which the others follow. If that is a change, it returns the group that says how.
func withRows(d Description, rows int) (_ Description, group gauge.Group, err error) {
	links, isLinks := LinksOf(d)
	switch {
	case !isLinks:
		return d, group, errs.Invalidf("it is not known to be a gauge field")
	case rows == links.Rows:
		return d, group, nil
	case max(rows, links.Rows) != links.Colors:
		return d, group, errs.Invalidf("rows can be dropped only from whole links")
	}
	if group, err = links.groupWith(min(rows, links.Rows)); err != nil {
		return d, group, errs.Invalidf("%w", err)
	}
	d.Gauge, d.Shape = cmp.Or(d.Gauge, "su"), []int{directions, rows, links.Colors}
	d.Typesize, d.Datacount = d.SiteSize()/directions, directions
	if NeedsBinX(d) { // the datatype named the old shape
		d.Datatype, d.Typesize, d.Datacount = "", 0, 0
	}
	d, err = Completed(d, d.Extents)
	return d, group, err
}

// WithRows rebuilds the missing rows of a gauge field, or drops those that can
// be rebuilt. It does not test that the dropped rows are what the others imply.
func WithRows(source Source, rows int) (Source, error) {
	switch d, group, err := withRows(source.Description, rows); {
	case err != nil || rows == source.Shape[1]:
		return source, err
	case rows < source.Shape[1]:
		return shortened(source, d), nil
	default:
		return rebuilt(source, d, group), nil
	}
}

// DropRows is WithRows, but a read fails if a dropped row is not what the others imply.
func DropRows(source Source, rows int) (Source, error) {
	if _, group, err := withRows(source.Description, rows); err == nil && rows < source.Shape[1] {
		source = rebuildable(source, group)
	}
	return WithRows(source, rows)
}

func shortened(source Source, d Description) Source {
	from, to := source.SiteSize()/directions, d.SiteSize()/directions
	return Source{d, Changed(source.Storage, from, to, func(dst, src []byte) { copyParts(dst, to, src, from, to) }), source.BigEndian}
}

func rebuilt(source Source, d Description, group gauge.Group) Source {
	from, to, wordSize := source.SiteSize()/directions, d.SiteSize()/directions, d.Element.Word().Size()
	return Source{d, Changed(source.Storage, from, to, func(dst, src []byte) {
		source.ToHostOrder(src)
		copyParts(dst, to, src, from, from)
		group.Rebuild(dst, wordSize)
	}), HostEndian.IsBig()}
}

// rebuildable wraps whole links so that a read fails if dropping rows would lose anything.
func rebuildable(source Source, group gauge.Group) Source {
	size := source.SiteSize() / directions
	return Source{source.Description, Changed(source.Storage, size, size, func(dst, src []byte) {
		source.ToHostOrder(src)
		if change := group.RebuildError(src, source.Element.Word().Size()); change > gauge.RebuildTolerance {
			fault.Raise(errs.Invalidf("a link is not in %s, so its last rows cannot be left out: they would change by %.2g", group, change))
		}
		copy(dst, src)
	}), HostEndian.IsBig()}
}
