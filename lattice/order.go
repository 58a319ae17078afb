package lattice

import (
	"fmt"
	"slices"
	"strings"
)

// Order says whether a node keeps its even and its odd sites apart.
type Order uint8

// The site orders.
const (
	// Lex mixes the parities. With x fastest, it is ascending rank.
	Lex Order = iota
	// EvenOdd puts first the sites whose global coordinates have an even sum.
	EvenOdd
)

// ParseOrder reads "lex" or "even-odd".
func ParseOrder(text string) (Order, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "lex":
		return Lex, nil
	case "even-odd":
		return EvenOdd, nil
	default:
		return Lex, fmt.Errorf("order %.80q: expected lex or even-odd", text)
	}
}

// String returns "lex" or "even-odd".
func (o Order) String() string {
	if o == EvenOdd {
		return "even-odd"
	}
	return "lex"
}

// AxisOrder is a way to count through a block of sites, or through a grid of
// nodes. The zero AxisOrder leaves the choice open, and counts as XFastest does.
type AxisOrder uint8

// The orders of axes, each given from the fastest to the slowest.
const (
	// XFastest is x, y, z, t.
	XFastest AxisOrder = iota + 1
	// TFastest is t, z, y, x: the reverse, in any number of dimensions.
	TFastest
	// ZFastest is z, y, x, t. It has a meaning only in four dimensions.
	ZFastest
)

var axisOrderNames = []string{XFastest: "x", TFastest: "t", ZFastest: "z"}

// ParseAxisOrder reads the name of the fastest axis: "x", "t" or "z".
func ParseAxisOrder(text string) (AxisOrder, error) {
	i := slices.Index(axisOrderNames, strings.ToLower(strings.TrimSpace(text)))
	if i < int(XFastest) {
		return 0, fmt.Errorf("fastest axis %.80q: expected x, t or z", text)
	}
	return AxisOrder(i), nil
}

// String returns the name of the fastest axis.
func (o AxisOrder) String() string {
	if o > ZFastest {
		return fmt.Sprintf("AxisOrder(%d)", uint8(o))
	}
	return axisOrderNames[max(o, XFastest)]
}

// Axes lists the dimensions of a lattice, from the fastest to the slowest.
func (o AxisOrder) Axes(dimensions int) ([]int, error) {
	axes := make([]int, dimensions)
	for d := range axes {
		axes[d] = d
	}
	switch {
	case o <= XFastest:
	case o == TFastest:
		slices.Reverse(axes)
	case o == ZFastest && dimensions == 4:
		slices.Reverse(axes[:3])
	default:
		return nil, fmt.Errorf("counting %s fastest is not defined in %d dimensions", o, dimensions)
	}
	return axes, nil
}
