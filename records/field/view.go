package field

import (
	"cmp"
	"encoding/binary"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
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
// or a NodeOrder. An Opaque record has no view but its stored bytes.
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
	// Basis names the gamma basis of Dirac fermions and propagators. "" is the stored one.
	Basis string
	// Time takes some time slices, as a lattice of their own. Such a view can only be read.
	Time TimeRange
	// WholeSites keeps each site in one piece, even where the Layout keeps fields apart.
	WholeSites bool
}

// StoredView is how a single file without a site list keeps its payloads.
var StoredView = View{ByteOrder: BigEndian}

// Resolved checks a view, and spells out what its Layout implies: the layout's
// usual name, the Order and the NodeOrder.
func (v View) Resolved() (View, error) {
	code, err := layoutNamed(v.Layout)
	basis, basisErr := spin.Parse(v.Basis)
	v.Basis = basis
	switch {
	case err != nil:
		return v, err
	case basisErr != nil:
		return v, errs.Invalidf("%w", basisErr)
	case v.Float != 0 && v.Float != 32 && v.Float != 64:
		return v, errs.Invalidf("a floating-point word has 32 or 64 bits, not %d", v.Float)
	case v.Time.check() != nil:
		return v, v.Time.check()
	case v.NodeOrder > lattice.ZFastest:
		return v, errs.Invalidf("there is no node order %s", v.NodeOrder)
	case code.name == "":
		return v, nil
	case v.Order != lattice.Lex && v.Order != code.order:
		return v, errs.Invalidf("the layout %s is not in %s order", code.name, v.Order)
	}
	v.Layout, v.Order, v.NodeOrder = code.name, code.order, cmp.Or(v.NodeOrder, code.nodes)
	return v, nil
}

// code returns the view's row of the table of layouts. Resolved tells of a name that has none.
func (v View) code() codeLayout {
	code, _ := layoutNamed(v.Layout)
	code.apart = code.apart && !v.WholeSites
	return code
}

// leavesBytes reports whether the view asks nothing that needs a record to be understood.
// A byte order is no such thing, since the record is shown as single bytes.
func (v View) leavesBytes() bool {
	return v.Layout == "" && v.Order == lattice.Lex && v.Grid.Volume() == 1 && v.Float == 0 && v.Basis == "" && v.Time == TimeRange{}
}
