package field

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// A Source gives a field's sites. Its Storage holds them by position in rank
// order, within the record's box. A Storage may lie over a mapping, so it is
// read under fault.Guard, and fails by fault.Raise.
type Source struct {
	Description
	Storage   lattice.Storage
	BigEndian bool
}

// Converted gives a source the rows and the precision of a view, and leaves its
// sites whole and in rank order. It is what a copy out of that view would store,
// so its checksum is the one that belongs beside the view's payload.
func Converted(source Source, view View) (Source, error) {
	p, err := planOf(source.Description, view)
	if err != nil {
		return source, err
	}
	return convertTo(source, p.shown)
}

// convertTo rebuilds rows first, so that they are the same numbers in either precision.
func convertTo(source Source, d Description) (_ Source, err error) {
	if Product(d.Shape) != Product(source.Shape) {
		if source, err = DropRows(source, d.Shape[1]); err != nil {
			return source, err
		}
	}
	source = WithFloat(source, 8*d.Element.Word().Size())
	source.Description = d
	return source, nil
}

// Stored returns the translation of a source to a file's bytes: big-endian, in rank order.
// A writer of volumes sets its Sites to each volume's list.
func Stored(source Source) (lattice.Translation, error) {
	layout, err := LayoutOf(source.Description, StoredView)
	if err != nil {
		return lattice.Translation{}, errs.Invalidf("%w", err)
	}
	return lattice.Translation{
		Storage: source.Storage, Stored: layout, Encoding: source.encoding(source.BigEndian), Sites: layout, BigEndian: true,
	}, nil
}
