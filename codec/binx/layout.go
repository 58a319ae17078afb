package binx

import (
	"math"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/codec/dtype"
)

const (
	maxAxes     = 32
	maxDataSize = int64(1) << 62
)

// layout is the meaning of a BinX type: a dense array, perhaps with no axes.
type layout struct {
	element   dtype.Type
	bigEndian bool
	axes      []Axis
}

func (l layout) sameShape(other layout) bool {
	return l.element == other.element && slices.Equal(l.axes, other.axes)
}

func (l layout) sameByteOrder(other layout) bool {
	return l.bigEndian == other.bigEndian || l.element.Size() == 1
}

// repeated returns the array of l over the outer axes that n declares.
func (l layout) repeated(n *node, outer ...Axis) (layout, error) {
	l.axes = slices.Concat(outer, l.axes)
	if len(l.axes) > maxAxes {
		return layout{}, n.errorf("more than %d axes", maxAxes)
	}
	size := int64(l.element.Size())
	for _, axis := range l.axes {
		if int64(axis.Len()) > maxDataSize/size {
			return layout{}, n.errorf("the array has more than 2^62 bytes")
		}
		size *= int64(axis.Len())
	}
	return l, nil
}

func primitiveLayout(n *node, big bool) (layout, error) {
	for element, name := range primitiveNames {
		if name == n.name {
			return layout{element: element, bigEndian: big}, checkLeaf(n, "varName", "byteOrder")
		}
	}
	return layout{}, n.errorf("unsupported element <%s>", n.name)
}

func checkLeaf(n *node, attributes ...string) error {
	if len(n.children) > 0 {
		return n.children[0].errorf("unexpected <%s> in <%s>", n.children[0].name, n.name)
	}
	return n.allowAttributes(attributes...)
}

// readDims returns the axes of a <dim> and of those nested in it.
func readDims(dim *node) ([]Axis, error) {
	axis, err := readAxis(dim)
	if err != nil || len(dim.children) == 0 {
		return []Axis{axis}, err
	}
	inner, err := dim.onlyChild()
	if err != nil {
		return nil, err
	}
	if inner.name != "dim" {
		return nil, inner.errorf("unexpected <%s> in <dim>", inner.name)
	}
	axes, err := readDims(inner)
	return append([]Axis{axis}, axes...), err
}

func readAxis(dim *node) (Axis, error) {
	if err := dim.allowAttributes("name", "indexFrom", "indexTo"); err != nil {
		return Axis{}, err
	}
	if _, err := dim.required("indexTo"); err != nil {
		return Axis{}, err
	}
	from, err := readIndex(dim, "indexFrom")
	if err != nil {
		return Axis{}, err
	}
	to, err := readIndex(dim, "indexTo")
	if err != nil {
		return Axis{}, err
	}
	if to < from {
		return Axis{}, dim.errorf("indexTo %d is less than indexFrom %d", to, from)
	}
	return Axis{Name: dim.attributes["name"], From: from, To: to}, nil
}

// readIndex returns 0 for an absent attribute. It refuses MaxInt, for which Axis.Len would overflow.
func readIndex(dim *node, attribute string) (int, error) {
	text, ok := dim.attributes[attribute]
	if !ok {
		return 0, nil
	}
	index, err := strconv.Atoi(text)
	if err != nil || index < 0 || index == math.MaxInt {
		return 0, dim.errorf("%s %q is not a whole number in range", attribute, text)
	}
	return index, nil
}
