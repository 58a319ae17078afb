package field

import (
	"errors"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// A geometry is where a view puts a record's sites, whatever they hold.
type geometry struct {
	code        codeLayout
	arrangement lattice.Arrangement
	// layout takes the record's box for a lattice of its own, so that its ranks
	// are the positions of a Source.
	layout *lattice.Layout
}

// LayoutOf returns the order of the payload's sites in a view, by their ranks in the whole lattice.
func LayoutOf(d Description, view View) (*lattice.Layout, error) {
	arrangement, _, err := arrangementOf(d, view)
	if err != nil {
		return nil, err
	}
	if !HasSites(d) {
		return lattice.NewLayout(lattice.Extents{1}, nil, lattice.Lex)
	}
	return arrangement.Layout(d.Extents, BoxOf(d))
}

// arrangementOf returns the parts of a view that apply to a kind of record.
func arrangementOf(d Description, view View) (a lattice.Arrangement, code codeLayout, err error) {
	view, err = view.Resolved()
	code = view.code()
	switch {
	case err != nil:
		return a, code, err
	case d.Kind == Field:
		a = lattice.Arrangement{Grid: view.Grid, Nodes: view.NodeOrder, Order: view.Order, Sites: code.sites}
	case d.Kind == Hypercube && code.name != "" && Sites(d) == d.Extents.Volume():
		return a, code, code.refuse(errors.New("a hypercube stays in rank order, and this one would pass for a whole field in the layout"))
	case d.Kind == Half && code.sites > lattice.XFastest:
		return a, code, code.refuse(errors.New("a half record does not say which parity it holds, and the order of its sites depends on that"))
	case d.Kind == Half && view.NodeOrder != 0:
		if err := halfFits(d, view.Grid); err != nil {
			return a, code, err
		}
		a = lattice.Arrangement{Grid: view.Grid, Nodes: view.NodeOrder}
	}
	if _, err := a.Sites.Axes(len(d.Extents)); err != nil {
		return a, code, code.refuse(err)
	}
	if a.Grid == nil || a.Grid.Volume() == 1 && len(a.Grid) == len(d.Extents) {
		a.Grid, a.Nodes = nil, 0
	}
	return a, code, nil
}

// halfFits says why a half record cannot be cut into the blocks of a grid. Its
// box has x halved, and where the grid divides that box, each block of it is one
// parity of a node, in the order of the codes that run x fastest.
func halfFits(d Description, grid lattice.Extents) error {
	halved := d.Box.Extents()
	if grid != nil && len(grid) != len(halved) {
		return errs.Invalidf("the grid %s has %d dimensions, but the half record has %d", grid, len(grid), len(halved))
	}
	if _, err := lattice.NewLayout(halved, grid, lattice.Lex); err != nil {
		return errs.Invalidf("the grid %s does not divide the half record, whose extents are %s with x halved: "+
			"each node needs an equal block with an even extent in x", grid, halved)
	}
	return nil
}

func geometryOf(d Description, view View) (g geometry, err error) {
	if g.arrangement, g.code, err = arrangementOf(d, view); err != nil {
		return g, err
	}
	box := lattice.Extents{1}
	if HasSites(d) {
		if _, err := lattice.NewBoxLayout(d.Extents, BoxOf(d)); err != nil {
			return g, errs.Invalidf("%w", err)
		}
		box = BoxOf(d).Extents()
	}
	if g.layout, err = g.arrangement.Layout(box, box.Box()); err != nil {
		return g, errs.Invalidf("%w", err)
	}
	return g, nil
}
