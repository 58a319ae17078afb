// Package binx reads and writes the part of BinX 1.0, edikt's XML description
// of binary files, that describes one dense array of one element type.
//
// Parse flattens nested arrays, structs and defined types into a list of axes.
// A struct of two equal floating-point numbers is a complex number, and any
// other struct of N identical members is an unnamed axis of length N. Whatever
// would leave the layout in doubt is refused with its cause.
//
// Marshal writes a Document back, always in the same spelling.
package binx

import (
	"errors"

	"github.com/qiofs/qiofs/codec/dtype"
)

// ErrInvalid is wrapped by every error of Parse.
var ErrInvalid = errors.New("invalid BinX")

const (
	namespace    = "http://www.edikt.org/binx/2003/06/binx"
	bigEndian    = "bigEndian"
	littleEndian = "littleEndian"
)

// primitiveNames gives the BinX element of each type that is a single word.
var primitiveNames = map[dtype.Type]string{
	dtype.Uint8:   "unsignedByte-8",
	dtype.Int8:    "byte-8",
	dtype.Uint16:  "unsignedShort-16",
	dtype.Int16:   "short-16",
	dtype.Uint32:  "unsignedInteger-32",
	dtype.Int32:   "integer-32",
	dtype.Uint64:  "unsignedLong-64",
	dtype.Int64:   "long-64",
	dtype.Float32: "float-32",
	dtype.Float64: "double-64",
}

// Axis is one dimension of an array. Its indices run from From to To, inclusive.
type Axis struct {
	Name     string
	From, To int
}

// Len returns the number of indices.
func (a Axis) Len() int { return a.To - a.From + 1 }

// Param is a named value that says nothing about the layout.
type Param struct {
	Name, Value string
}

// Document describes one dense array.
type Document struct {
	Params    []Param
	Element   dtype.Type
	BigEndian bool
	Axes      []Axis // slowest first
}

// Param returns the value of the named parameter, and whether there is one.
func (d Document) Param(name string) (string, bool) {
	for _, p := range d.Params {
		if p.Name == name {
			return p.Value, true
		}
	}
	return "", false
}
