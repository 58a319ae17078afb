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

// ToHostOrder swaps, if need be, bytes that were fetched from the source.
func (s Source) ToHostOrder(data []byte) {
	if s.BigEndian != HostEndian.IsBig() {
		lattice.SwapWords(data, s.Element.Word().Size())
	}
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

// ShareOf returns what some sites of a payload add to the checksum that belongs
// beside it. They begin at offset, in a view that keeps sites whole.
func ShareOf(d Description, view View, sites []byte, offset int64) (lattice.Checksum, error) {
	p, err := planOf(d, view)
	if err != nil || len(sites) == 0 {
		return lattice.Checksum{}, err
	}
	layout, err := LayoutOf(p.shown, view)
	if err != nil {
		return lattice.Checksum{}, err
	}
	_, moving := p.split()
	size, stored := p.shown.SiteSize(), make([]byte, len(sites))
	source := moving.store(Source{p.shown, lattice.Contiguous{Data: sites, SiteSize: size}, view.ByteOrder.IsBig()})
	source.Storage.Fetch(stored, lattice.Move{Step: 1, Count: int64(len(sites) / size), Size: size, Pitch: size})
	if !source.BigEndian {
		lattice.SwapWords(stored, source.Element.Word().Size())
	}
	return lattice.Sum(layout, size, stored, offset), nil
}
