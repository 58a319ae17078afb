package field

import (
	"slices"
	"strings"
)

// Content is what a record's numbers are to a physicist.
type Content uint8

// The contents. The shapes are those of one item, for N colours.
const (
	// PlainNumbers are anything that is none of the others.
	PlainNumbers Content = iota
	// UnknownBytes are what an Opaque record holds.
	UnknownBytes
	// GaugeLinks are a matrix for each of the four directions of a Field.
	GaugeLinks
	// DiracFermion is 4 × N.
	DiracFermion
	// DiracPropagator is 4 × 4 × N × N.
	DiracPropagator
	// ColorVector is N, as in a staggered fermion.
	ColorVector
	// ColorMatrix is N × N, as in a staggered propagator or a gauge transformation.
	ColorMatrix
	// CoarseVector is 2 × N, on a coarse lattice of QUDA's multigrid. It has no gamma basis.
	CoarseVector
)

// A Holding says what each site of a record holds.
type Holding struct {
	Content Content
	// Count is the number of such items on a site: 256 for a record of 256 eigenvectors.
	Count int
	// Links has the Colors of any item that has them. Its other fields are set for GaugeLinks only.
	Links
}

// A datatypeName is a part of a datatype that tells its items, as USQCD, QUDA or Grid spells it.
type datatypeName struct {
	part    string
	content Content
}

// The first that a datatype contains holds.
var datatypeNames = []datatypeName{
	{"DiracPropagator", DiracPropagator}, {"SpinMatrix4_ColourMatrix", DiracPropagator},
	{"DiracFermion", DiracFermion}, {"SpinVector4_ColourVector", DiracFermion}, {"Ns4Nc", DiracFermion},
	{"Ns1Nc", ColorVector}, {"Spin", PlainNumbers}, {"_Complex", PlainNumbers},
	{"ColorVector", ColorVector}, {"ColourVector", ColorVector},
	{"ColorMatrix", ColorMatrix}, {"ColourMatrix", ColorMatrix}, {"GaugeField", ColorMatrix},
}

// Holds says what a record holds. It is the only such test: a format settles the
// Description when it indexes a file, and every command goes by what follows from that.
func Holds(d Description) Holding {
	switch {
	case d.Kind == Opaque:
		return Holding{Content: UnknownBytes, Count: 1}
	case !HasSites(d) || d.Element == d.Element.Word() || len(d.Shape) == 0:
		return Holding{Count: 1}
	// Four square matrices are links. Fewer rows are only if the file says so.
	case hasLinkAxes(d) && (d.Gauge != "" || d.Shape[1] == d.Shape[2] && d.Shape[2] > 1):
		return Holding{GaugeLinks, 1, Links{d.Gauge, d.Shape[1], d.Shape[2]}}
	case strings.Contains(d.Datatype, "Ns2Nc") && len(d.Shape) > 1 && d.Shape[len(d.Shape)-2] == 2:
		return Holding{CoarseVector, Product(d.Shape[:len(d.Shape)-2]), Links{Colors: d.Shape[len(d.Shape)-1]}}
	}
	named := slices.IndexFunc(datatypeNames, func(n datatypeName) bool { return strings.Contains(d.Datatype, n.part) })
	shape, colors := d.Shape, d.Shape[len(d.Shape)-1]
	if isQDP(d.Datatype) && d.Datacount > 1 { // four vectors are no fermion
		shape = shape[1:]
	}
	for _, item := range items {
		want := item.withColors(colors)
		fits := len(shape) >= len(want) && slices.Equal(shape[len(shape)-len(want):], want)
		// Where the datatype says nothing, only the shapes of QCD are taken to mean something.
		if fits && item.content != PlainNumbers && (named >= 0 && datatypeNames[named].content == item.content || named < 0 && colors == 3) {
			return Holding{item.content, Product(d.Shape) / Product(want), Links{Colors: colors}}
		}
	}
	return Holding{Count: 1}
}

// LinksOf returns the links that a record Holds, and whether it is a gauge field.
func LinksOf(d Description) (Links, bool) {
	if h := Holds(d); h.Content == GaugeLinks {
		return h.Links, true
	}
	return Links{}, false
}
