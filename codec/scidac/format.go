package scidac

import (
	"slices"
	"strings"
)

// Format is what an ildg-format, etmc-*-format or grid-format record says of
// the binary data that follows it.
type Format struct {
	Dims         []int
	WordSize     int    // 0 if not given
	LittleEndian bool   // only Grid can say so
	Field        string // such as su3gauge
	Rows         int    // of each matrix that are stored; 0 if not given
}

var ildgAxes = [...]string{"lx", "ly", "lz", "lt"}

// ParseFormat reads a format record of any of the three kinds.
func ParseFormat(text []byte) (Format, error) {
	p := parser{text: text}
	floatingPoint, isGrid := Lookup(text, "floating_point")
	if _, isGridRoot := Lookup(text, "FieldMetaData"); isGrid || isGridRoot {
		f := p.gridFormat(floatingPoint)
		// GPT writes the record and leaves it blank.
		if !slices.ContainsFunc(f.Dims, func(n int) bool { return n != 0 }) {
			f.Dims = nil
		}
		return f, p.err
	}
	f := Format{Field: p.word("field"), Rows: p.number("rows")}
	for _, axis := range ildgAxes {
		f.Dims = append(f.Dims, p.whole(axis, p.word(axis)))
	}
	switch p.word("precision") {
	case "", "0":
	case "32", "IEEE32BIG":
		f.WordSize = 4
	case "64", "IEEE64BIG":
		f.WordSize = 8
	default:
		p.fail("precision", "32 or 64", p.word("precision"))
	}
	return f, p.err
}

func (p *parser) gridFormat(floatingPoint string) (f Format) {
	_, dimension, _ := strings.Cut(string(p.text), "<dimension>")
	dimension, _, _ = strings.Cut(dimension, "</dimension>")
	for value := range values([]byte(dimension), "elem") {
		f.Dims = append(f.Dims, p.whole("elem", value))
		if len(f.Dims) > maxDimensions {
			break
		}
	}
	switch floatingPoint {
	case "IEEE32BIG", "IEEE32":
		f.WordSize = 4
	case "IEEE64BIG", "IEEE64", "IEEE64LITTLE":
		f.WordSize = 8
	case "":
		return f
	default:
		p.fail("floating_point", "IEEE32BIG or IEEE64BIG", floatingPoint)
	}
	f.LittleEndian = !strings.HasSuffix(floatingPoint, "BIG")
	return f
}

// MarshalILDG writes an ildg-format record for a lattice of four dimensions.
func (f Format) MarshalILDG() []byte {
	version := "1.0"
	if f.Field != "su3gauge" || f.Rows != 0 {
		version = "1.2"
	}
	var b builder
	b.word("version", version)
	b.word("field", f.Field)
	if f.Rows != 0 {
		b.number("rows", f.Rows)
	}
	b.number("precision", 8*f.WordSize)
	for d, axis := range ildgAxes {
		b.number(axis, f.Dims[d])
	}
	return b.document("ildgFormat", ` xmlns="http://www.lqcd.org/ildg" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`+
		` xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd"`)
}
