package field

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// ByteOrder is the order of bytes in a word.
type ByteOrder uint8

// The byte orders.
const (
	HostEndian ByteOrder = iota
	BigEndian
	LittleEndian
)

// IsBig reports whether the most significant byte comes first.
func (o ByteOrder) IsBig() bool {
	return o == BigEndian || o == HostEndian && binary.NativeEndian.Uint16([]byte{0, 1}) == 1
}

// View is the arrangement of a payload outside the file. The zero View is rank
// order on one node, in the stored precision and the host's byte order.
//
// Order and Grid apply to a Field. A Half follows the Grid if there is a Layout
// or a NodeOrder, and its extents allow it. Nothing applies to an Opaque record.
type View struct {
	Order     lattice.Order
	Grid      lattice.Extents // nil means one node
	ByteOrder ByteOrder

	// Layout names the code whose memory the payload matches: milc, qdp (or
	// chroma), quda (or pyquda), or tmlqcd. It decides the Order.
	Layout string
	// NodeOrder numbers the nodes. If it is zero the Layout does, or else x is fastest.
	NodeOrder lattice.AxisOrder
	// Float is the bits in a floating-point word: 32, 64, or 0 for as many as are stored.
	Float int
}

// StoredView is how a single file without a site list keeps its payloads.
var StoredView = View{ByteOrder: BigEndian}

// WholeSites returns a view that has the same sites in the same order, each in
// one piece. It is for callers that handle a site at a time.
func WholeSites(v View) View {
	if v.Layout != "" {
		v.Layout = strings.TrimSuffix(v.Layout, bySite) + bySite
	}
	return v
}

// bySite ends the name of a layout whose fields are not to be kept apart.
const bySite = ", by site"

// Resolved checks a view, and spells out what its Layout implies: the layout's
// usual name, the Order and the NodeOrder.
func (v View) Resolved() (View, error) {
	v, _, err := v.resolve()
	return v, err
}

func (v View) resolve() (View, codeLayout, error) {
	name, wholeSites := strings.CutSuffix(v.Layout, bySite)
	code, err := layoutNamed(name)
	switch {
	case err != nil:
		return v, code, err
	case v.Float != 0 && v.Float != 32 && v.Float != 64:
		return v, code, errs.Invalidf("a floating-point word has 32 or 64 bits, not %d", v.Float)
	case v.NodeOrder > lattice.ZFastest:
		return v, code, errs.Invalidf("there is no node order %s", v.NodeOrder)
	case code.name == "":
		return v, code, nil
	case v.Order != lattice.Lex && v.Order != code.order:
		return v, code, errs.Invalidf("the layout %s is not in %s order", code.name, v.Order)
	}
	if wholeSites {
		code.name, code.apart = code.name+bySite, false
	}
	v.Layout, v.Order, v.NodeOrder = code.name, code.order, cmp.Or(v.NodeOrder, code.nodes)
	return v, code, nil
}

// Normalized returns a view without the choices that make no difference to d.
// A view that d cannot have comes back as it is, to fail where it is used.
func Normalized(v View, d Description) View {
	p, err := planOf(d, v)
	if err != nil {
		return v
	}
	normal := View{Order: p.arrangement.Order, Grid: p.arrangement.Grid, NodeOrder: p.arrangement.Nodes, ByteOrder: LittleEndian}
	if v.ByteOrder.IsBig() || d.Kind == Opaque {
		normal.ByteOrder = BigEndian
	}
	if p.shown.Element != d.Element {
		normal.Float = v.Float
	}
	switch {
	case p.fields > 1 || p.arrangement.Sites > lattice.XFastest || Product(p.shown.Shape) != Product(d.Shape):
		normal.Layout = p.code.name
	case d.Kind == Field && normal.NodeOrder == lattice.XFastest:
		normal.NodeOrder = 0
	}
	return normal
}
