package field

import (
	"errors"
	"fmt"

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

// A plan is all that a view does to one record. Reading, writing, shapes and
// BinX follow the same plan, so they cannot disagree.
type plan struct {
	geometry
	shown      Description // with the view's rows and precision
	fields     int         // the parts of a site that lie apart; 1 if sites are whole
	directions []int       // the order of a site's links; nil if it is the stored one
}

// In returns the description of a record as a view shows it: in the view's
// precision and, with a Layout, with every row of its links. If the record
// cannot have the view, the error says why and wraps ErrInvalid.
func (d Description) In(view View) (Description, error) {
	p, err := planOf(d, view)
	if err != nil {
		return d, err
	}
	return p.shown, nil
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
	view, code, err = view.resolve()
	switch {
	case err != nil:
		return a, code, err
	case d.Kind == Field:
		a = lattice.Arrangement{Grid: view.Grid, Nodes: view.NodeOrder, Order: view.Order, Sites: code.sites}
	case d.Kind == Half && code.sites > lattice.XFastest:
		return a, code, code.refuse(errors.New("a half record does not say which parity it holds, and the order of its sites depends on that"))
	case d.Kind == Half && view.NodeOrder != 0 && halfFits(d, view.Grid) == nil:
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

func (code codeLayout) refuse(cause error) error {
	return errs.Invalidf("it cannot have the layout %s: %w", code.name, cause)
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

func planOf(d Description, view View) (plan, error) {
	g, err := geometryOf(d, view)
	if err != nil {
		return plan{}, err
	}
	p := plan{geometry: g, shown: d, fields: 1}
	if g.code.name != "" && HasSites(d) {
		if err := p.arrangeSite(); err != nil {
			return p, g.code.refuse(err)
		}
	}
	p.shown = inFloat(p.shown, view.Float)
	return p, nil
}

// arrangeSite decides what a code's layout does within a site.
func (p *plan) arrangeSite() (err error) {
	d := p.shown
	links, isLinks := LinksOf(d)
	count := Fields(d)
	switch {
	case isLinks:
		p.directions = p.code.directions
		if p.directions != nil && links.Colors > maxColors {
			return errTooManyColors
		}
		if p.shown, err = withRows(d, links.Colors); err != nil {
			return err
		}
	case p.code.directions != nil && mayLackRows(d):
		return fmt.Errorf("the file does not say whether sites of shape %v are links with fewer rows, whose directions would have to move", d.Shape)
	}
	if !p.code.apart {
		return nil
	}
	if Product(p.shown.Shape)%count != 0 {
		return fmt.Errorf("its sites of shape %v do not split into %d fields", d.Shape, count)
	}
	p.fields = count
	return nil
}

// NodeSlice is where one node's part of a record lies.
type NodeSlice struct {
	View           View  // of the payload that holds it
	Offset, Length int64 // in bytes
}

// Node returns a node's slice of a Field or a Half. A Half follows the grid here
// even if the view has no Layout; where it cannot, the error says why.
func (d Description) Node(view View, node int) (NodeSlice, error) {
	view, err := view.Resolved()
	if err != nil {
		return NodeSlice{}, err
	}
	switch d.Kind {
	case Field:
	case Half:
		if err := halfFits(d, view.Grid); err != nil {
			return NodeSlice{}, err
		}
		view.NodeOrder = max(view.NodeOrder, lattice.XFastest)
	default:
		return NodeSlice{}, errs.Invalidf("only the payload of a field has a slice for each node, and this is a record of the kind %s", d.Kind)
	}
	p, err := planOf(d, view)
	if err != nil {
		return NodeSlice{}, err
	}
	if node < 0 || node >= p.layout.Nodes() {
		return NodeSlice{}, errs.Invalidf("there is no node %d, as the grid has %d: give the grid with --grid", node, p.layout.Nodes())
	}
	length := p.layout.NodeSites() * int64(p.shown.SiteSize())
	return NodeSlice{view, int64(node) * length, length}, nil
}
