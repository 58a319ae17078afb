package field

import (
	"fmt"
	"math"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
)

const (
	// A site of a gauge field has a link for each direction.
	directions = 4
	// Links are rebuilt and moved whole, so this bounds the memory and time of one read.
	maxColors = 256
)

var errTooManyColors = fmt.Errorf("its links have more than the limit of %d colours", maxColors)

// Links says what the sites of a gauge field hold: four matrices of Colors
// columns, of which the first Rows rows are there.
type Links struct {
	Group        string // the description's Gauge, so "" if the file does not say
	Rows, Colors int
}

// DescribeLinks returns the description of four whole links a site, under the name that QIO gives them.
func DescribeLinks(extents lattice.Extents, colors int, element dtype.Type, date string) Description {
	precision := precisionOf(element)
	return Description{
		Kind: Field, Extents: extents, Element: element, Shape: []int{directions, colors, colors}, Gauge: "su",
		Datatype: fmt.Sprintf("USQCD_%s%d_ColorMatrix", precision, colors), Precision: precision, Date: date,
		Colors: colors, Typesize: colors * colors * element.Size(), Datacount: directions,
	}
}

// AsLinks reads the numbers of a site as four square complex matrices, if they can be. Their size tells the colours.
func AsLinks(d Description) (links Description, fits bool) {
	element, isFloat := d.Element.Word().Complex()
	if d.Kind != Field || len(d.Extents) != directions || !isFloat {
		return d, false
	}
	colors, fits := LinkColors(d.SiteSize(), element)
	if !fits {
		return d, false
	}
	return DescribeLinks(d.Extents, colors, element, d.Date), true
}

// LinkColors returns the N for which four N × N matrices fill a site, and whether there is one.
func LinkColors(siteSize int, element dtype.Type) (n int, fits bool) {
	n = int(math.Round(math.Sqrt(float64(siteSize / (directions * element.Size())))))
	return n, n > 1 && directions*n*n*element.Size() == siteSize
}

// Fields returns how many fields a lattice code sees in a record: its datacount,
// or the directions of a gauge field, whatever datacount the file's writer chose.
func Fields(d Description) int {
	if _, isLinks := LinksOf(d); isLinks {
		return directions
	}
	return max(d.Datacount, 1)
}

// hasLinkAxes excludes the arrays of four spinors that happen to have the same shape.
func hasLinkAxes(d Description) bool {
	isSpinor := strings.HasSuffix(d.Datatype, "Fermion") || strings.Contains(d.Datatype, "Spin")
	return d.Kind == Field && len(d.Extents) == directions && d.Element != d.Element.Word() &&
		len(d.Shape) == 3 && d.Shape[0] == directions && d.Shape[1] <= d.Shape[2] && (d.Gauge != "" || !isSpinor)
}

// mayLackRows reports whether an array has the shape of links whose last rows were dropped.
func mayLackRows(d Description) bool {
	return hasLinkAxes(d) && (d.Shape[1] == d.Shape[2]-1 || 2*d.Shape[1] == d.Shape[2])
}

// FitsILDG reports whether a record can be written as an ILDG gauge field. To
// ask for ILDG is to say that N − 1 rows of N are links of SU(N).
func FitsILDG(d Description) bool {
	word, known := WordOf(d.Precision, d.Datatype, d.Typesize)
	if known && word != d.Element.Word() || d.Typesize%d.Element.Word().Size() != 0 || !hasLinkAxes(d) {
		return false
	}
	rows, colors := d.Shape[1], d.Shape[2]
	// The name of an ILDG field has at most three digits.
	return (Holds(d).Content == GaugeLinks || rows == colors-1) && colors < 1000
}

// groupWith returns the group, if its matrices follow from so many of their rows.
func (l Links) groupWith(rows int) (gauge.Group, error) {
	group := gauge.SU(l.Colors)
	if l.Group == "sp" {
		group = gauge.Sp(l.Colors)
	}
	switch {
	case l.Group != "" && l.Group != "su" && l.Group != "sp", group.Symplectic && group.N%2 == 1:
		return group, fmt.Errorf("no rule gives the missing rows of links of %.8s(%d)", strings.ToUpper(l.Group), l.Colors)
	case rows != group.Rows() || rows < 1:
		return group, fmt.Errorf("a link of %s follows from %d of its rows, not from %d", group, group.Rows(), rows)
	case l.Colors > maxColors:
		return group, errTooManyColors
	}
	return group, nil
}
