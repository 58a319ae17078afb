package npy

import (
	"io"
	"slices"
)

const (
	// Each slab may touch every page of the source, so slabs are large.
	slabSize = 30 << 20
	// A tile's source and target fit in a first-level cache together.
	tileSize = 8 << 10
)

// WriteCOrder writes the array in data to w with its last axis fastest, using
// less than 32 MiB of memory. Data must be the whole array, in the order that
// h.Fortran says. The byte order of the elements is kept.
func (h Header) WriteCOrder(w io.Writer, data []byte) error {
	return h.writeCOrder(w, data, slabSize)
}

func (h Header) writeCOrder(w io.Writer, data []byte, slabLimit int) error {
	if err := h.checkShape(); err != nil {
		return err
	}
	if int64(len(data)) != h.dataSize() {
		return invalidf("expected %d bytes of data, found %d", h.dataSize(), len(data))
	}
	if len(data) == 0 {
		return nil
	}
	axes := h.transposedAxes()
	if !h.Fortran || len(axes) < 2 {
		return writeChunks(w, data, slabLimit)
	}
	t := transposer{w: w, elementSize: h.Element.Size(), slab: make([]byte, min(len(data), slabLimit))}
	return t.writeSlabs(data, axes)
}

func writeChunks(w io.Writer, data []byte, size int) error {
	for chunk := range slices.Chunk(data, size) {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

// axis has its strides in bytes: in Fortran order in the source, and C order in the target.
type axis struct {
	extent, sourceStride, targetStride int
}

// transposedAxes leaves out the axes of length one, which affect neither order.
func (h Header) transposedAxes() []axis {
	var axes []axis
	sourceStride, targetStride := h.Element.Size(), int(h.dataSize())
	for _, extent := range h.Shape {
		if extent > 1 {
			targetStride /= extent
			axes = append(axes, axis{extent, sourceStride, targetStride})
			sourceStride *= extent
		}
	}
	return axes
}

type transposer struct {
	w           io.Writer
	elementSize int
	slab        []byte
}

// writeSlabs writes as many indices of the first axis at a time as fit in the
// slab. If not even one does, it splits each along the next axis.
func (t *transposer) writeSlabs(source []byte, axes []axis) error {
	first := axes[0]
	step := len(t.slab) / first.targetStride
	for i := 0; i < first.extent; i += max(step, 1) {
		var err error
		if start := source[i*first.sourceStride:]; step == 0 {
			err = t.writeSlabs(start, axes[1:])
		} else {
			err = t.writeSlab(start, axes, min(step, first.extent-i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transposer) writeSlab(source []byte, axes []axis, count int) error {
	block := slices.Clone(axes)
	block[0].extent = count
	slab := t.slab[:count*block[0].targetStride]
	t.copyBlock(slab, source, block, len(slab))
	_, err := t.w.Write(slab)
	return err
}

// copyBlock halves a block of size bytes until it is a tile.
func (t *transposer) copyBlock(target, source []byte, block []axis, size int) {
	if size <= tileSize {
		t.copyTile(target, source, block)
		return
	}
	a := widestAxis(block)
	whole, half := a.extent, a.extent/2
	a.extent = half
	t.copyBlock(target, source, block, size/whole*a.extent)
	a.extent = whole - half
	t.copyBlock(target[half*a.targetStride:], source[half*a.sourceStride:], block, size/whole*a.extent)
	a.extent = whole
}

// widestAxis returns the axis whose halving least breaks up runs of adjacent
// bytes, in the source and the target alike.
func widestAxis(block []axis) *axis {
	var widest *axis
	var widestSpan int
	for i, a := range block {
		if span := a.extent * min(a.sourceStride, a.targetStride); a.extent > 1 && span > widestSpan {
			widest, widestSpan = &block[i], span
		}
	}
	return widest
}

func (t *transposer) copyTile(target, source []byte, tile []axis) {
	a, size := tile[0], t.elementSize
	if len(tile) == 1 {
		for i := range a.extent {
			copy(target[i*size:][:size], source[i*a.sourceStride:])
		}
		return
	}
	for i := range a.extent {
		t.copyTile(target[i*a.targetStride:], source[i*a.sourceStride:], tile[1:])
	}
}
