package commit

import (
	"bytes"
	"io"
	"slices"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
)

// An array is the header of an .npy file.
type array struct {
	npy.Header
	Offset int64
}

func readArray(r io.Reader) (a array, err error) {
	a.Header, a.Offset, err = npy.ReadHeader(r)
	return a, err
}

// Group describes the record that the array stands for. Over one of its own shape, it keeps that description.
func (a array) Group(extents lattice.Extents, view field.View, old *field.Description) (g ingest.Group, err error) {
	g.View = inOwnPrecision(view)
	g.View.ByteOrder = field.LittleEndian
	if a.BigEndian {
		g.View.ByteOrder = field.BigEndian
	}
	if view = inOwnPrecision(view); old != nil {
		if bits := 8 * a.Element.Word().Size(); old.Element.Word().Size()*8 != bits {
			view.Float = bits
		}
		shape, shapeErr := old.ArrayShape(view)
		if g.Description, err = old.In(view); shapeErr == nil && err == nil && g.Element == a.Element && slices.Equal(shape, a.Shape) {
			return g, nil
		}
	}
	g.Description, err = field.DescribeArray(extents, inOwnPrecision(view), a.Element, a.Shape)
	return g, err
}

func (a array) transposed(staged io.ReaderAt, size int64) ([]byte, error) {
	var out bytes.Buffer
	data := make([]byte, size)
	if _, err := staged.ReadAt(data, a.Offset); err != nil {
		return nil, err
	}
	err := a.WriteCOrder(&out, data)
	return out.Bytes(), err
}
