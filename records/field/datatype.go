package field

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/scidac"
)

// nc stands for the number of colours in a shape.
const nc = -1

// An item is one of the datacount things on a site, as a datatype's suffix names it.
type item struct {
	suffix  string
	content Content
	shape   []int // of complex numbers
}

// Longer shapes come first, so that the first match names an array best.
var items = []item{
	{"DiracPropagator", DiracPropagator, []int{4, 4, nc, nc}},
	{"ColorMatrix", ColorMatrix, []int{nc, nc}},
	{"GaugeField", ColorMatrix, []int{nc, nc}},
	{"DiracFermion", DiracFermion, []int{4, nc}},
	{"ColorVector", ColorVector, []int{nc}},
	{"Complex", PlainNumbers, []int{}},
}

// QDP++ calls nearly everything Lattice or Scalar, and only the words in an item tell.
var qdpShapes = map[int][]int{2: {}, 6: {3}, 18: {3, 3}, 24: {4, 3}, 288: {4, 4, 3, 3}}

var (
	// The precision, spins and colours in USQCD_F3_… and QUDA_FNs4Nc3_….
	datatypePrefix = regexp.MustCompile(`^[A-Z]+_([FD])(?:Ns(\d{1,4}))?(?:Nc)?(\d{0,4})_`)
	gridAxis       = regexp.MustCompile(`(Vector|Matrix)(\d{1,6})`)
)

func isQDP(datatype string) bool { return datatype == "Lattice" || datatype == "Scalar" }

func (i item) withColors(colors int) []int {
	shape := slices.Clone(i.shape)
	for axis, n := range shape {
		if n == nc {
			shape[axis] = colors
		}
	}
	return shape
}

// WordOf returns the type of word that a private record's precision stands for.
func WordOf(precision, datatype string, typesize int) (word dtype.Type, known bool) {
	isInt := strings.HasSuffix(datatype, "Int")
	switch precision {
	case "D":
		if isInt {
			return dtype.Int64, true
		}
		return dtype.Float64, true
	case "F", "S", "":
		if isInt {
			return dtype.Int32, true
		}
		return dtype.Float32, true
	case "I", "I32_t":
		return dtype.Int32, true
	case "U32_t":
		return dtype.Uint32, true
	case "I64_t":
		return dtype.Int64, true
	case "U64_t":
		return dtype.Uint64, true
	default:
		return dtype.Uint8, precision == "U" && typesize == 1
	}
}

func precisionOf(element dtype.Type) string {
	if element.Word() == dtype.Float32 {
		return "F"
	}
	// QIO has no letter for 2-byte words. H is unknown to readers, so none misreads them.
	return map[int]string{1: "U", 2: "H", 4: "I", 8: "D"}[element.Word().Size()]
}

// SiteShape returns the shape that a datatype names, or else a flat run of words.
func SiteShape(r scidac.Record, word dtype.Type) (element dtype.Type, shape []int, named bool) {
	words := r.Typesize / word.Size()
	if strings.HasPrefix(r.Datatype, "GRID_") {
		element, shape, named = gridShape(r.Datatype, word, words*r.Datacount)
	} else {
		element, shape, named = itemShape(r, word, words)
		if r.Datacount > 1 {
			shape = append([]int{r.Datacount}, shape...)
		}
	}
	if named {
		return element, shape, true
	}
	if element, isFloat := word.Complex(); isFloat && r.Type == scidac.Field {
		if n, fits := LinkColors(r.Typesize*r.Datacount, element); fits && countsLinks(r, n) {
			return element, []int{directions, n, n}, true
		}
	}
	return word, Flat(words * r.Datacount), false
}

// countsLinks reports whether a record whose datatype names no shape, and whose
// sites have the size of four N × N matrices, says in its other words that they are links.
func countsLinks(r scidac.Record, n int) bool {
	name := strings.ToLower(r.Datatype)
	if strings.HasSuffix(name, strconv.Itoa(n)+"_colormatrix") || strings.HasSuffix(name, strconv.Itoa(n)+"_gaugefield") {
		return true // its writer took the four for one item
	}
	if strings.HasSuffix(name, "real") || slices.ContainsFunc(items, func(i item) bool { return strings.HasSuffix(r.Datatype, i.suffix) }) {
		return false
	}
	isCalledSo := strings.Contains(name, "gauge") || strings.Contains(name, "link")
	return r.Datacount == directions && (r.Colors == n || n == 3 || isCalledSo) || r.Datacount == 1 && isCalledSo
}

// Flat returns the shape of a plain run of words.
func Flat(words int) []int {
	if words == 1 {
		return nil
	}
	return []int{words}
}

// itemShape returns the element and the shape of one item of so many words, and whether the datatype names that size.
func itemShape(r scidac.Record, word dtype.Type, words int) (dtype.Type, []int, bool) {
	element, isFloat := word.Complex()
	if words == 1 {
		return word, nil, strings.HasSuffix(r.Datatype, "Real") || strings.HasSuffix(r.Datatype, "Int")
	}
	if !isFloat || words%2 != 0 {
		return word, nil, false
	}
	if isQDP(r.Datatype) {
		shape, known := qdpShapes[words]
		return element, shape, known
	}
	var spins, colors int
	if prefix := datatypePrefix.FindStringSubmatch(r.Datatype); prefix != nil {
		spins, _ = strconv.Atoi(prefix[2])
		colors, _ = strconv.Atoi(prefix[3])
	}
	if strings.HasSuffix(r.Datatype, "ColorSpinorField") {
		return element, []int{spins, colors}, Factors(spins, colors, words/2)
	}
	for _, i := range items {
		if strings.HasSuffix(r.Datatype, i.suffix) {
			shape := i.withColors(cmp.Or(colors, i.colorsFor(words/2)))
			return element, shape, Product(shape) == words/2
		}
	}
	return word, nil, false
}

// colorsFor returns the number of colours that comes nearest to giving the item n elements.
func (i item) colorsFor(n int) int {
	n /= Product(i.withColors(1))
	if Product(i.withColors(2)) == 4*Product(i.withColors(1)) {
		return int(math.Sqrt(float64(n)))
	}
	return n
}

// gridShape reads names such as GRID_D_LorentzVector4_ColourMatrix3, which spell the whole site.
func gridShape(datatype string, word dtype.Type, words int) (dtype.Type, []int, bool) {
	var shape []int
	for _, axis := range gridAxis.FindAllStringSubmatch(datatype, 8) {
		n, _ := strconv.Atoi(axis[2])
		shape = append(shape, n)
		if axis[1] == "Matrix" {
			shape = append(shape, n)
		}
	}
	for _, n := range shape {
		if n == 0 || words%n != 0 {
			return word, nil, false
		}
		words /= n
	}
	if element, isFloat := word.Complex(); isFloat && words == 2 {
		return element, shape, true
	}
	return word, shape, words == 1
}

// ContradictsName reports whether a datatype's size is wrong for the words it
// is said to have, while its name or its size points to the other precision.
func ContradictsName(r scidac.Record, word dtype.Type, sizeFitsName bool) bool {
	if sizeFitsName {
		return false
	}
	if prefix := datatypePrefix.FindStringSubmatch(r.Datatype); prefix != nil && (prefix[1] == "D") != (word.Size() == 8) {
		return true
	}
	other, isFloat := map[dtype.Type]dtype.Type{dtype.Float32: dtype.Float64, dtype.Float64: dtype.Float32}[word]
	if !isFloat || r.Typesize%other.Size() != 0 || isQDP(r.Datatype) {
		return false
	}
	// Only an item with colours tells: a Real or a Complex often stands for a flat run of them.
	_, shape, fitsOther := itemShape(r, other, r.Typesize/other.Size())
	return fitsOther && len(shape) > 0
}

// nameDatatype gives a shape its USQCD name. Any other shape is an array of plain numbers.
func (d *Description) nameDatatype() {
	letter, size, colors, spins := precisionOf(d.Element), d.Element.Size(), 0, 0
	links, isLinks := LinksOf(*d)
	switch {
	case isLinks && links.Rows == links.Colors && d.Typesize == 0 && (d.Datacount == 0 || d.Datacount == directions):
		colors, size = links.Colors, d.SiteSize()/directions
		d.Datatype = fmt.Sprintf("USQCD_%s%d_ColorMatrix", letter, colors)
	case d.Element != d.Element.Word():
		d.Datatype = "USQCD_" + letter + "_Complex"
		// Where the datacount is the first axis, the name is of the rest: three vectors are not a matrix.
		isArray := d.Datacount > 1 && len(d.Shape) > 0 && d.Shape[0] == d.Datacount
		for _, i := range items[:len(items)-1] {
			shape := i.withColors(3)
			if extra := len(d.Shape) - len(shape); (extra == 0 && !isArray || extra == 1) && slices.Equal(d.Shape[extra:], shape) {
				d.Datatype, size, colors = fmt.Sprintf("USQCD_%s3_%s", letter, i.suffix), size*Product(shape), 3
				if strings.HasPrefix(i.suffix, "Dirac") {
					spins = 4
				}
				break
			}
		}
	case d.Element == dtype.Float32 || d.Element == dtype.Float64:
		d.Datatype = "USQCD_" + letter + "_Real"
	default:
		d.Datatype = "QDP_Int"
	}
	d.Colors, d.Spins = cmp.Or(d.Colors, colors), cmp.Or(d.Spins, spins)
	if d.Typesize == 0 && d.Datacount == 0 {
		d.Typesize = size
	}
}
