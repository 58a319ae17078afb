package tree

import (
	"bytes"
	"context"
	"io"
	"math"
	"sync"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records"
)

// A source is the contents of a file that is not being written. Its methods need the tree's lock.
type source interface {
	size() (int64, error)
	open() (Reader, error)
}

// generated is a source whose text is made anew for each use.
type generated func() ([]byte, error)

func fixed(text []byte) generated { return func() ([]byte, error) { return text, nil } }

func (g generated) size() (int64, error) {
	text, err := g()
	return int64(len(text)), err
}

func (g generated) open() (Reader, error) {
	text, err := g()
	return copyingReader{bytes.NewReader(text), func() {}}, err
}

func userXML(read func() ([]byte, error)) generated {
	return func() ([]byte, error) {
		text, err := read()
		if text == nil {
			text = []byte(records.MissingXML)
		}
		return text, err
	}
}

// A copyingReader lends the caller's own buffer.
type copyingReader struct {
	data    io.ReaderAt
	release func()
}

func (r copyingReader) Lend(ctx context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	n, err := r.data.ReadAt(spare, offset)
	if err == io.EOF {
		err = nil
	}
	return [][]byte{spare[:n]}, func() {}, err
}

func (copyingReader) Cacheable() bool { return false }

func (r copyingReader) Close() { r.release() }

// payloadSource is a stored record's data in a view, behind a header if it is an .npy file.
type payloadSource struct {
	dir    *recordDir
	view   records.View
	header []byte
}

func npySource(dir *recordDir, view records.View) (payloadSource, error) {
	r := dir.stored()
	shape, err := r.ArrayShape(view)
	header := npy.Header{Element: r.Element, BigEndian: view.ByteOrder.IsBig(), Shape: shape}
	return payloadSource{dir, view, header.Marshal()}, err
}

func (s payloadSource) size() (int64, error) {
	return int64(len(s.header)) + s.dir.stored().Size(), nil
}

func (s payloadSource) open() (Reader, error) {
	r := s.dir.stored()
	payload, err := r.Payload(s.view)
	if err != nil {
		return nil, err
	}
	release, err := r.File().Hold()
	if err != nil {
		return nil, err
	}
	return &payloadReader{s.header, r, s.view, payload, payload.NewStream(), release}, nil
}

type payloadReader struct {
	header  []byte
	record  *records.Record
	view    records.View
	payload *records.Payload
	stream  *records.Stream
	release func()
}

func (r *payloadReader) Lend(ctx context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	if offset >= int64(len(r.header)) {
		return r.stream.Lend(spare, offset-int64(len(r.header)))
	}
	n := copy(spare, r.header[offset:])
	parts, done, err := r.stream.Lend(spare[n:], 0)
	return append([][]byte{spare[:n]}, parts...), done, err
}

func (*payloadReader) Cacheable() bool { return true }

func (r *payloadReader) Close() {
	r.stream.Close()
	r.release()
}

// computedChecksum stands in for a checksum that is not stored. Its size must
// be known before its value, so spaces pad it to the longest it can be.
type computedChecksum struct{ record *records.Record }

var longestChecksum = len(scidac.Checksum{A: math.MaxUint32, B: math.MaxUint32}.Marshal())

func (computedChecksum) size() (int64, error) { return int64(longestChecksum), nil }

func (c computedChecksum) open() (Reader, error) {
	release, err := c.record.File().Hold()
	return copyingReader{lazyText(sync.OnceValues(func() ([]byte, error) {
		sum, err := c.record.Verify(context.Background(), nil)
		text := scidac.Checksum(sum).Marshal()
		return append(text, bytes.Repeat([]byte{' '}, longestChecksum-len(text))...), err
	})), release}, err
}

// lazyText is made at the first read, when the tree is not locked.
type lazyText func() ([]byte, error)

func (l lazyText) ReadAt(p []byte, offset int64) (int, error) {
	text, err := l()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(text).ReadAt(p, offset)
}

// copyRange writes what a reader has from offset up to end, or up to its own end.
func copyRange(w io.Writer, r Reader, offset, end int64) error {
	spare := make([]byte, min(end-offset, 1<<20))
	for offset < end {
		parts, done, err := r.Lend(context.Background(), spare[:min(int64(len(spare)), end-offset)], offset)
		start := offset
		for _, part := range parts {
			if err == nil {
				_, err = w.Write(part)
				offset += int64(len(part))
			}
		}
		if done(); err != nil || offset == start {
			return err
		}
	}
	return nil
}
