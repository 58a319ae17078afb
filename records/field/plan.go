package field

import (
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A plan is all that a view does to one record. Reading, writing, shapes and
// BinX follow the same plan, so they cannot disagree.
type plan struct {
	geometry
	course
	shown  Description // after the last step
	fields int         // the parts of a site that lie apart; 1 if sites are whole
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

func planOf(d Description, view View) (p plan, err error) {
	if view, err = view.Resolved(); err != nil {
		return p, err
	}
	if d.Kind == Opaque && !view.leavesBytes() {
		return p, errs.Invalidf("it is opaque, so its bytes can be shown only as they are stored, in no layout, order or precision. "+
			"If it is a field, %v", advice.GiveExtentsAndPrecision)
	}
	if p.course, err = courseOf(d, view); err != nil {
		return p, err
	}
	p.shown, p.fields = p.after(len(p.steps)), 1
	if p.geometry, err = geometryOf(p.shown, view); err != nil {
		return p, err
	}
	if p.code.apart && HasSites(d) {
		p.fields = Fields(p.shown)
	}
	if Product(p.shown.Shape)%p.fields != 0 {
		return p, p.code.refuse(fmt.Errorf("its sites of shape %v do not split into %d fields", d.Shape, p.fields))
	}
	return p, nil
}

func planForWriting(d Description, view View) (plan, error) {
	if err := view.CheckForWriting(); err != nil {
		return plan{}, err
	}
	return planOf(d, view)
}

// Normalized returns the simplest view in which d.In(v) has the payload that v gives d. It has no
// step that changes the numbers. A view that d cannot have comes back as it is, to fail where it is used.
func Normalized(v View, d Description) View {
	p, err := planOf(d, v)
	if err != nil {
		return v
	}
	normal := View{Order: p.arrangement.Order, Grid: p.arrangement.Grid, NodeOrder: p.arrangement.Nodes, ByteOrder: LittleEndian}
	if v.ByteOrder.IsBig() || d.Kind == Opaque {
		normal.ByteOrder = BigEndian
	}
	switch _, moving := p.split(); {
	case p.fields > 1 || p.arrangement.Sites > lattice.XFastest || len(moving.steps) > 0:
		normal.Layout = p.code.name
	case d.Kind == Field && normal.NodeOrder == lattice.XFastest:
		normal.NodeOrder = 0
	}
	return normal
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
		view.NodeOrder = max(view.NodeOrder, lattice.XFastest)
	default:
		return NodeSlice{}, errs.Invalidf("only the payload of a field has a slice for each node, and this is a record of the kind %s", d.Kind)
	}
	p, err := planOf(d, view)
	if err != nil {
		return NodeSlice{}, err
	}
	if node < 0 || node >= p.layout.Nodes() {
		return NodeSlice{}, errs.Invalidf("there is no node %d, as the grid has %d: %v", node, p.layout.Nodes(), advice.GiveGrid)
	}
	length := p.layout.NodeSites() * int64(p.shown.SiteSize())
	return NodeSlice{view, int64(node) * length, length}, nil
}
