package records

import (
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// Write appends a record whose payload is data, arranged as g.View says.
// It sets g.Element and g.Data. For Global data with no Shape, data is a scalar
// if it has one element, and otherwise an array of scalars.
func Write[T Number](w *Writer, g Group, data []T) error {
	if g.Kind == Global && g.Shape == nil {
		g.Shape = field.Flat(len(data))
	}
	g.Element, g.View.ByteOrder, g.Data = elementOf[T](), HostEndian, bytesOf(data)
	return w.Append(g)
}

// WriteFields is Write for an array of fields, which it interleaves site by
// site. g.Shape is that of one field's site.
func WriteFields[T Number](w *Writer, g Group, fields [][]T) error {
	item := field.Product(g.Shape)
	g.Shape = append([]int{len(fields)}, g.Shape...)
	if g.Typesize == 0 && g.Datacount == 0 {
		g.Datacount = len(fields)
	}
	record, err := BeginRecord[T](w, g)
	if err != nil {
		return err
	}
	defer record.Discard()
	if record.shown.SiteSize() != record.group.SiteSize() {
		return errs.Invalidf("a layout has every row of a link, but the shape of a site is %v", g.Shape)
	}
	for i, numbers := range fields {
		if want := field.Sites(record.group.Description) * int64(item); int64(len(numbers)) != want {
			return errs.Invalidf("field %d: expected %d numbers, found %d", i, want, len(numbers))
		}
	}
	at := 0
	return record.fill(Serial, func(_ []int, site []T) {
		for i, numbers := range fields {
			copy(site[i*item:], numbers[at:at+item])
		}
		at += item
	})
}
