package measure

import (
	"context"
	"math"
	"unsafe"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/fault"
)

// numbers reads any field as float64 words in rank order, with its links whole.
type numbers struct {
	*field.Arranged
	fill        func(dst []byte, read func()) error
	words       int64
	sourceBytes int64 // what progress adds up to
}

func numbersOf(in Input) (*numbers, error) {
	source := in.Source
	if source.Kind == field.Opaque {
		return nil, errs.Invalidf("an opaque record has no known numbers")
	}
	shown := field.WithFloat(source, 64)
	if links, isGauge := field.LinksOf(source.Description); isGauge {
		var err error
		if shown, err = field.WithRows(shown, links.Colors); err != nil {
			return nil, err
		}
	}
	arranged, err := field.Show(shown, field.View{})
	if err != nil {
		return nil, err
	}
	if in.Fill == nil {
		in.Fill = func(_ []byte, read func()) error { return fault.Guard(func() error { read(); return nil }) }
	}
	return &numbers{arranged, in.Fill, arranged.Size() / int64(arranged.Element.Word().Size()), source.Size()}, nil
}

func (n *numbers) isFloat() bool { return n.Element.Word() == dtype.Float64 }

func (n *numbers) isComplex() bool { return n.Element != n.Element.Word() }

// advance counts as done the source's bytes that gave so many words.
func (n *numbers) advance(ctx context.Context, words int64) {
	report.Advance(ctx, int64(math.Round(float64(words)*float64(n.sourceBytes)/float64(n.words))))
}

// read fills dst with the words from first on.
func (n *numbers) read(dst []float64, first int64, room *scratch) error {
	if n.isFloat() {
		return n.readBytes(bytesOf(dst), 8*first)
	}
	return n.readIntegers(dst, first, room, ^uint64(0))
}

// readIntegers keeps only the bits of a mask, so that a 64-bit integer can be read exactly, in two halves.
func (n *numbers) readIntegers(dst []float64, first int64, room *scratch, mask uint64) error {
	size := n.Element.Size()
	err := n.readBytes(room.integers[:size*len(dst)], int64(size)*first)
	widenings[n.Element](dst, unsafe.Pointer(&room.integers), mask)
	return err
}

func (n *numbers) readBytes(dst []byte, offset int64) error {
	return n.fill(dst, func() { n.Read(dst, offset) })
}

func bytesOf(words []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

var widenings = map[dtype.Type]func(dst []float64, src unsafe.Pointer, mask uint64){
	dtype.Uint8: widen[uint8, uint64], dtype.Uint16: widen[uint16, uint64], dtype.Uint32: widen[uint32, uint64], dtype.Uint64: widen[uint64, uint64],
	dtype.Int8: widen[int8, int64], dtype.Int16: widen[int16, int64], dtype.Int32: widen[int32, int64], dtype.Int64: widen[int64, int64],
}

func widen[I int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64, Wide int64 | uint64](dst []float64, src unsafe.Pointer, mask uint64) {
	for i, integer := range unsafe.Slice((*I)(src), len(dst)) {
		dst[i] = float64(Wide(integer) & Wide(mask))
	}
}
