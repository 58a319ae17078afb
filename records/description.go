package records

import (
	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// Description says what a record's payload is: its Kind, the lattice's Extents,
// the Box of a hypercube or half, the Element and Shape of a site, and what the
// private record XML holds. Treat its slices as read-only.
type Description = field.Description

// Kind says which sites a record holds.
type Kind = field.Kind

// The kinds of record.
const (
	// Field has every site of the lattice.
	Field = field.Field
	// Global is a scalar or an array of scalars, and has no sites.
	Global = field.Global
	// Hypercube has the sites of a box.
	Hypercube = field.Hypercube
	// Half has the sites of one parity.
	Half = field.Half
	// Opaque is bytes whose meaning the file does not give.
	Opaque = field.Opaque
)

// ParseBinX reads the description of a payload that is meant for a file of the
// given extents, and the view that the payload is in. Errors wrap ErrInvalid.
func ParseBinX(text []byte, extents lattice.Extents) (Description, View, error) {
	return field.ParseBinX(text, extents)
}

// DescribeArray is the inverse of ArrayShape. An array whose leading axes are
// those of a field in the view is a Field. Any other is Global if it has at
// most one axis, and otherwise an error. The view's Float is ignored.
func DescribeArray(extents lattice.Extents, view View, element dtype.Type, shape []int) (Description, error) {
	return field.DescribeArray(extents, view, element, shape)
}

// Complete checks a description, and fills in the private record XML that it leaves zero, as a writer would.
func Complete(d Description) (Description, error) { return field.Completed(d, d.Extents) }
