// Package npy reads and writes the header of NumPy's .npy files, versions 1
// to 3, and puts the data of a Fortran-ordered file into C order.
//
// A file is a magic string, a version, the length of the text that follows,
// a Python dictionary in that text, and then the array's bytes. Only arrays of
// the numeric types in package dtype are supported.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
)

// ErrInvalid is wrapped by the errors for input that is malformed or unsupported.
var ErrInvalid = errors.New("invalid .npy file")

const (
	magic     = "\x93NUMPY"
	alignment = 64
	// NumPy leaves room for the slowest axis to grow to this many digits.
	growthDigits = 21
	maxAxes      = 64 // as in NumPy 2
	maxDataSize  = int64(1) << 62
)

// Header describes the array in a file.
type Header struct {
	Element   dtype.Type
	BigEndian bool
	Fortran   bool // the first axis is the fastest
	Shape     []int
}

// dataSize returns the bytes in the array. It cannot overflow for a Header from ReadHeader.
func (h Header) dataSize() int64 {
	size := int64(h.Element.Size())
	for _, extent := range h.Shape {
		size *= int64(extent)
	}
	return size
}

// checkShape skips empty axes, as NumPy does, so that no stride overflows either.
func (h Header) checkShape() error {
	size := int64(h.Element.Size())
	for _, extent := range h.Shape {
		if extent < 0 || int64(extent) > maxDataSize/size {
			return invalidf("shape %s is negative or too large", shapeTuple(h.Shape))
		}
		size *= int64(max(extent, 1))
	}
	return nil
}

// Marshal returns all that comes before the data, byte for byte as NumPy
// writes it. Its length is a multiple of 64.
func (h Header) Marshal() []byte {
	dictionary := h.dictionary()
	if text := padded(dictionary, len(magic)+4); len(text) <= math.MaxUint16 {
		return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
	}
	text := padded(dictionary, len(magic)+6)
	return append(binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00"), uint32(len(text))), text...)
}

func (h Header) dictionary() string {
	fortran, slowest := "False", 0
	if h.Fortran {
		fortran, slowest = "True", len(h.Shape)-1
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", h.descr(), fortran, shapeTuple(h.Shape))
	if len(h.Shape) > 0 {
		text += strings.Repeat(" ", growthDigits-len(strconv.Itoa(h.Shape[slowest])))
	}
	return text
}

// padded always adds a space, even to text that is already aligned, as NumPy does.
func padded(text string, offset int) string {
	return text + strings.Repeat(" ", alignment-(offset+len(text)+1)%alignment) + "\n"
}

func shapeTuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	extents := make([]string, len(shape))
	for i, extent := range shape {
		extents[i] = strconv.Itoa(extent)
	}
	return "(" + strings.Join(extents, ", ") + ")"
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// unsupported marks the error for a sound file that holds no plain numbers.
type unsupported struct{ error }

func (e unsupported) Unwrap() []error { return []error{e.error, errors.ErrUnsupported} }
