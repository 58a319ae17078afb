package field

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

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
