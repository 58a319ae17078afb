package field

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/binx"
	"github.com/qiofs/qiofs/lattice"
)

// The axes that are not directions of the lattice.
const (
	nodeAxis   = "node"
	parityAxis = "parity"
	siteAxis   = "site"
)

// A payload is one dense array. Its axes fall in these groups, slowest first.
type payloadAxes struct {
	nodes  []binx.Axis // none for one node
	fields []binx.Axis // none unless the fields of an array lie apart
	sites  []binx.Axis
	item   []binx.Axis // within a site, or within one field's part of it
}

func (a payloadAxes) all() []binx.Axis { return slices.Concat(a.nodes, a.fields, a.sites, a.item) }

// axes returns the groups that do not depend on what a site holds.
func (g geometry) axes(d Description) (a payloadAxes) {
	if !HasSites(d) {
		return a
	}
	local := g.layout.Local()
	box := local.Box()
	if g.layout.Nodes() > 1 {
		a.nodes = []binx.Axis{{Name: nodeAxis, To: g.layout.Nodes() - 1}}
	} else if d.Kind != Field {
		box = d.Box
	}
	dimensions, _ := g.arrangement.Sites.Axes(len(local)) // the layout was made from them
	if g.arrangement.Order == lattice.EvenOdd {
		// With an odd extent, rows differ in how many sites of a parity they have.
		if local[dimensions[0]]%2 == 1 {
			a.sites = []binx.Axis{{Name: siteAxis, To: int(g.layout.NodeSites()) - 1}}
			return a
		}
		a.sites = []binx.Axis{{Name: parityAxis, To: 1}}
		box.Upper[dimensions[0]] /= 2
	}
	for _, dimension := range slices.Backward(dimensions) {
		a.sites = append(a.sites, binx.Axis{Name: axisName(dimension, len(local)), From: box.Lower[dimension], To: box.Upper[dimension]})
	}
	return a
}

func (p plan) axes() payloadAxes {
	d := p.shown
	a := p.geometry.axes(d)
	if p.fields == 1 {
		a.item = itemAxes(d, d.Shape)
		return a
	}
	fields, item := splitShape(d.Shape, p.fields)
	a.fields, a.item = numberedAxes("field", fields), itemAxes(d, item)
	if _, isLinks := LinksOf(d); isLinks {
		a.fields[0].Name = "mu"
	}
	return a
}

// splitShape cuts a site's shape into that of so many fields, and that of one.
// Where no axis ends at the cut, as in a flat run of words, both are flat.
func splitShape(shape []int, count int) (fields, item []int) {
	for cut := range shape {
		if Product(shape[:cut+1]) == count {
			return shape[:cut+1], shape[cut+1:]
		}
	}
	return []int{count}, Flat(Product(shape) / count)
}

var familiarAxes = map[string][]string{
	"3": {"color"}, "3,3": {"row", "col"}, "4,3,3": {"mu", "row", "col"}, "4,3": {"spin", "color"},
	"4,4,3,3": {"spinRow", "spinCol", "row", "col"},
}

func itemAxes(d Description, shape []int) []binx.Axis {
	axes := numberedAxes("i", shape)
	if d.Element != d.Element.Word() {
		for i, name := range familiarAxes[lattice.Extents(shape).String()] {
			axes[i].Name = name
		}
	}
	return axes
}

func numberedAxes(prefix string, shape []int) []binx.Axis {
	axes := make([]binx.Axis, len(shape))
	for i, n := range shape {
		axes[i] = binx.Axis{Name: fmt.Sprint(prefix, i), To: n - 1}
	}
	return axes
}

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

// isOuter reports whether an axis is named as one that runs over sites.
func isOuter(axis binx.Axis) bool {
	return isDirection(axis) || axis.Name == nodeAxis || axis.Name == parityAxis || axis.Name == siteAxis
}

func lengths(axes []binx.Axis) (shape []int) {
	for _, axis := range axes {
		shape = append(shape, axis.Len())
	}
	return shape
}

// spell returns the form "t=8, z=2".
func spell(axes []binx.Axis) string {
	words := make([]string, len(axes))
	for i, axis := range axes {
		words[i] = fmt.Sprintf("%.20s=%d", axis.Name, axis.Len())
	}
	return strings.Join(words, ", ")
}
