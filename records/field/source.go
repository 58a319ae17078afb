package field

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// A Source gives a field's sites. Its Storage holds them by position in rank
// order, within the record's box. The Storage may lie over a mapped file, where
// a failed read is a panic: payload.Ledger.Fill or disk.Guard makes an error of it.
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

// SourceOver is the inverse of Show: it gives a record of the description d, from the bytes
// that a view would show of it. It calls storage to get them as a row of items of the given size.
func SourceOver(d Description, view View, storage func(itemSize int) lattice.Storage) (Source, error) {
	p, err := planForWriting(d, view)
	if err != nil {
		return Source{}, err
	}
	return p.sourceOver(p.layout, view.ByteOrder, storage), nil
}

// SourceOfBox is SourceOver for a part of a Field: the bytes hold the sites of a box,
// as a node with that block would. The result is a Hypercube.
func SourceOfBox(d Description, view View, box lattice.Box, storage func(itemSize int) lattice.Storage) (Source, error) {
	if d.Kind != Field {
		return Source{}, errs.Invalidf("only a field is written in parts, and this is a record of the kind %s", d.Kind)
	}
	p, err := planForWriting(d, view)
	if err != nil {
		return Source{}, err
	}
	block, err := p.layout.Block(box)
	if err != nil {
		return Source{}, errs.Invalidf("%w", err)
	}
	source := p.sourceOver(block, view.ByteOrder, storage)
	source.Kind, source.Box = Hypercube, box
	return source, nil
}

// sourceOver undoes the steps of Show, last first, for the sites of a layout.
func (p plan) sourceOver(layout *lattice.Layout, order ByteOrder, open func(itemSize int) lattice.Storage) Source {
	item := max(1, p.shown.SiteSize()/p.fields)
	storage := open(item)
	if p.fields > 1 {
		storage = joined{storage, layout.NodeSites(), p.fields, item}
	}
	return p.store(Source{p.shown, layout.ByRank(storage), order.IsBig()})
}
