package field

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/errs"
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
// order on one node, in the host's byte order. Order and Grid apply only to a
// Field, and nothing applies to an Opaque record.
type View struct {
	Order     lattice.Order
	Grid      lattice.Extents // nil means one node
	ByteOrder ByteOrder
}

// StoredView is how a single file without a site list keeps its payloads.
var StoredView = View{ByteOrder: BigEndian}

// Normalized returns the one spelling of all views that arrange d alike.
func Normalized(v View, d Description) View {
	if d.Kind != Field {
		v.Order, v.Grid = lattice.Lex, nil
	}
	if v.Grid.Volume() == 1 && len(v.Grid) == len(d.Extents) {
		v.Grid = nil
	}
	if big := v.ByteOrder.IsBig(); big || d.Kind == Opaque {
		v.ByteOrder = BigEndian
	} else {
		v.ByteOrder = LittleEndian
	}
	return v
}

// The axes that are not directions of the lattice.
const (
	nodeAxis   = "node"
	parityAxis = "parity"
	siteAxis   = "site"
)

func axisName(dimension, dimensions int) string {
	if dimensions == 4 {
		return "xyzt"[dimension : dimension+1]
	}
	return fmt.Sprint("x", dimension)
}

func isDirection(axis binx.Axis) bool {
	name := strings.ToLower(axis.Name)
	return len(name) == 1 && strings.ContainsAny(name, "xyzt") || len(name) == 2 && name[0] == 'x' && name[1]-'0' < 8
}

func isOuter(axis binx.Axis) bool {
	return isDirection(axis) || axis.Name == nodeAxis || axis.Name == parityAxis || axis.Name == siteAxis
}

// outerAxes returns the axes that run over sites, slowest first.
func (d Description) outerAxes(view View) ([]binx.Axis, error) {
	layout, err := LayoutOf(d, view)
	if err != nil {
		return nil, errs.Invalidf("%w", err)
	}
	if !HasSites(d) {
		return nil, nil
	}
	var axes []binx.Axis
	if layout.Nodes() > 1 {
		axes = append(axes, binx.Axis{Name: nodeAxis, To: layout.Nodes() - 1})
	}
	box := layout.Local().Box()
	if d.Kind != Field {
		box = d.Box
	} else if view.Order == lattice.EvenOdd {
		if layout.Local()[0]%2 == 1 {
			return append(axes, binx.Axis{Name: siteAxis, To: int(layout.NodeSites()) - 1}), nil
		}
		axes = append(axes, binx.Axis{Name: parityAxis, To: 1})
		box.Upper[0] /= 2
	}
	for dimension := range slices.Backward(box.Lower) {
		axes = append(axes, binx.Axis{Name: axisName(dimension, len(box.Lower)), From: box.Lower[dimension], To: box.Upper[dimension]})
	}
	return axes, nil
}

func lengths(axes []binx.Axis) (shape []int) {
	for _, axis := range axes {
		shape = append(shape, axis.Len())
	}
	return shape
}

// ArrayShape returns the shape of the whole payload in a view, slowest axis first.
func (d Description) ArrayShape(view View) ([]int, error) {
	axes, err := d.outerAxes(view)
	return append(lengths(axes), d.Shape...), err
}

// DescribeArray is the inverse of ArrayShape. An array whose leading axes are
// those of a field in the view is a Field. Any other is Global if it has at
// most one axis, and otherwise an error.
func DescribeArray(extents lattice.Extents, view View, element dtype.Type, shape []int) (Description, error) {
	d := Description{Extents: extents, Element: element, Shape: shape}
	outer, err := d.outerAxes(view)
	switch {
	case err != nil:
		return d, err
	case len(shape) >= len(outer) && slices.Equal(shape[:len(outer)], lengths(outer)):
		d.Shape = shape[len(outer):]
	case len(shape) <= 1:
		d.Kind = Global
	default:
		return d, errs.Invalidf("wrong extents: expected an array whose leading axes are %s, found the shape %v", spell(outer), shape)
	}
	return Completed(d, extents)
}

// spell returns the form "t=8, z=2".
func spell(axes []binx.Axis) string {
	words := make([]string, len(axes))
	for i, axis := range axes {
		words[i] = fmt.Sprintf("%.20s=%d", axis.Name, axis.Len())
	}
	return strings.Join(words, ", ")
}
