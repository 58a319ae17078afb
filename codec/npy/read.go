package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

const maxHeaderSize = 1 << 20

// Recognise reports whether a file begins with NumPy's magic string.
func Recognise(file io.ReaderAt) bool {
	var start [len(magic)]byte
	n, _ := file.ReadAt(start[:], 0) // what cannot be read is not the magic string
	return string(start[:n]) == magic
}

// ReadHeader reads exactly the header from r, and returns it with its size.
//
// If r ends within what may yet become a header, the error wraps
// io.ErrUnexpectedEOF and not ErrInvalid: the file may still be being written.
func ReadHeader(r io.Reader) (h Header, dataOffset int64, err error) {
	lengthSize, err := readVersion(r)
	if err != nil {
		return Header{}, 0, err
	}
	var lengthField [4]byte
	if _, err := readFull(r, lengthField[:lengthSize]); err != nil {
		return Header{}, 0, err
	}
	length := binary.LittleEndian.Uint32(lengthField[:])
	if length > maxHeaderSize {
		return Header{}, 0, invalidf("the header has %d bytes, and the limit is %d", length, maxHeaderSize)
	}
	text := make([]byte, length)
	if _, err := readFull(r, text); err != nil {
		return Header{}, 0, err
	}
	if h, err = parseDictionary(string(text)); err != nil {
		return Header{}, 0, err
	}
	return h, int64(len(magic) + 2 + lengthSize + len(text)), nil
}

// readVersion returns the size of the length field. Versions differ in nothing
// else that matters here: the UTF-8 of version 3 is only for field names.
func readVersion(r io.Reader) (lengthSize int, err error) {
	var start [len(magic) + 2]byte
	n, err := readFull(r, start[:])
	if !strings.HasPrefix(magic, string(start[:min(n, len(magic))])) {
		return 0, invalidf("it does not begin with NumPy's magic string")
	}
	if err != nil {
		return 0, err
	}
	switch major, minor := start[len(magic)], start[len(magic)+1]; {
	case major < 1 || major > 3 || minor != 0:
		return 0, invalidf("unknown version %d.%d", major, minor)
	case major == 1:
		return 2, nil
	default:
		return 4, nil
	}
}

func readFull(r io.Reader, p []byte) (int, error) {
	n, err := io.ReadFull(r, p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return n, fmt.Errorf("read .npy header: %w", err)
	}
	return n, nil
}
