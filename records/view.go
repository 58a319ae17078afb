package records

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// View is the arrangement of a payload outside the file. The zero View is rank
// order on one node, in the stored precision and the host's byte order.
//
// Order and Grid apply to a Field. A Half follows the Grid if there is a Layout
// or a NodeOrder. An Opaque record has no view but its stored bytes.
type View struct {
	// Order is that of the sites within a node.
	Order lattice.Order
	// Grid is the number of nodes in each direction, x first. Nil means one node.
	Grid      lattice.Extents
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

// TimeRange is the time slices from From up to, but not including, To. A To of 0 is the lattice's end.
type TimeRange = field.TimeRange

// ByteOrder is the order of bytes in a word.
type ByteOrder = field.ByteOrder

// The byte orders.
const (
	HostEndian   = field.HostEndian
	BigEndian    = field.BigEndian
	LittleEndian = field.LittleEndian
)
