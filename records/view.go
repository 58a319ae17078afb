package records

import "github.com/qiofs/qiofs/records/field"

// View is the arrangement of a payload outside the file. The zero View is rank
// order on one node, in the stored precision and the host's byte order.
//
// Order, Grid and ByteOrder arrange a field's sites and words. Layout, one of
// [Layouts], gives the whole arrangement of a lattice code instead. NodeOrder
// numbers the nodes of the grid, and Float is 32 or 64 to change the precision.
type View = field.View

// NodeSlice is where one node's part of a record lies: at an Offset and for a
// Length in the payload of a View. A Description's Node method returns it.
type NodeSlice = field.NodeSlice

// Layouts returns the names that a View's Layout may have.
func Layouts() []string { return field.Layouts() }

// ByteOrder is the order of bytes in a word.
type ByteOrder = field.ByteOrder

// The byte orders.
const (
	HostEndian   = field.HostEndian
	BigEndian    = field.BigEndian
	LittleEndian = field.LittleEndian
)
