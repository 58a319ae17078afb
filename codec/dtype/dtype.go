// Package dtype names the element types that BinX, NumPy and SciDAC records share.
package dtype

// Type is the type of one element of an array. The zero Type is Uint8.
type Type uint8

// The element types. A complex number is two words: real, then imaginary.
const (
	Uint8 Type = iota
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Uint64
	Int64
	Float32
	Float64
	Complex64
	Complex128
)

var traits = [...]struct {
	name string
	size int
	word Type
}{
	Uint8:      {"uint8", 1, Uint8},
	Int8:       {"int8", 1, Int8},
	Uint16:     {"uint16", 2, Uint16},
	Int16:      {"int16", 2, Int16},
	Uint32:     {"uint32", 4, Uint32},
	Int32:      {"int32", 4, Int32},
	Uint64:     {"uint64", 8, Uint64},
	Int64:      {"int64", 8, Int64},
	Float32:    {"float32", 4, Float32},
	Float64:    {"float64", 8, Float64},
	Complex64:  {"complex64", 8, Float32},
	Complex128: {"complex128", 16, Float64},
}

// String returns the name that Go and NumPy both use.
func (t Type) String() string { return traits[t].name }

// Size returns the bytes in one element.
func (t Type) Size() int { return traits[t].size }

// Word returns the unit of byte order: a complex type's real part, or else t itself.
func (t Type) Word() Type { return traits[t].word }

// Complex returns the type made of two words of t, if t is a floating-point type.
func (t Type) Complex() (Type, bool) {
	switch t {
	case Float32:
		return Complex64, true
	case Float64:
		return Complex128, true
	default:
		return t, false
	}
}
