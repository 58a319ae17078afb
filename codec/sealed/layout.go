package sealed

import (
	"encoding/binary"
	"fmt"
	"math"
)

// The header is in host byte order, because its readers share one machine.
const (
	magic = 0x41525241

	magicOffset  = 0
	strideOffset = 4
	lengthOffset = 8
	sealedOffset = 16
	headerSize   = 64
)

// FileSize returns the bytes in the file of an array of length elements of stride bytes each.
func FileSize(length int64, stride int) (int64, error) {
	if length <= 0 || stride <= 0 {
		return 0, fmt.Errorf("%w: %d elements of %d bytes", ErrEmptyShape, length, stride)
	}
	if int64(stride) > math.MaxUint32 || length > (math.MaxInt-headerSize)/int64(stride) {
		return 0, fmt.Errorf("%w: %d elements of %d bytes are too large to map", ErrOutOfBounds, length, stride)
	}
	return headerSize + length*int64(stride), nil
}

// Header returns the bytes before the elements of an array that is sealed. It is
// for a writer that makes the whole file under another name, with no mapping.
func Header(length int64, stride int) ([]byte, error) {
	l, err := newLayout(length, stride)
	if err != nil {
		return nil, err
	}
	header := l.header()
	binary.NativeEndian.PutUint64(header[sealedOffset:], 1)
	return header, nil
}

// layout is a shape that FileSize has accepted.
type layout struct {
	length   int64
	stride   int
	fileSize int64
}

func newLayout(length int64, stride int) (layout, error) {
	size, err := FileSize(length, stride)
	return layout{length: length, stride: stride, fileSize: size}, err
}

func (l layout) header() []byte {
	header := make([]byte, headerSize)
	binary.NativeEndian.PutUint32(header[magicOffset:], magic)
	binary.NativeEndian.PutUint32(header[strideOffset:], uint32(l.stride))
	binary.NativeEndian.PutUint64(header[lengthOffset:], uint64(l.length))
	return header
}

func (l layout) checkHeader(header []byte) error {
	if found := binary.NativeEndian.Uint32(header[magicOffset:]); found != magic {
		return fmt.Errorf("%w: expected magic %#08x, found %#08x", ErrLayoutMismatch, magic, found)
	}
	stride := binary.NativeEndian.Uint32(header[strideOffset:])
	length := binary.NativeEndian.Uint64(header[lengthOffset:])
	if stride != uint32(l.stride) || length != uint64(l.length) {
		return fmt.Errorf("%w: expected %d elements of %d bytes, found %d of %d",
			ErrLayoutMismatch, l.length, l.stride, length, stride)
	}
	return nil
}
