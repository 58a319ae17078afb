package tree

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
)

// payloadSource is a stored record's data in a view, behind a header if it is an .npy file.
type payloadSource struct {
	dir     *recordDir
	view    field.View
	asArray bool   // with a header that is made for it
	header  []byte // or with the one that it was saved with
}

func (s payloadSource) describe() (r *store.Record, header []byte, size int64, err error) {
	r, err = s.dir.stored()
	if err != nil {
		return nil, nil, 0, err
	}
	shown, err := r.In(s.view)
	header = s.header
	if err == nil && s.asArray {
		var shape []int
		shape, err = r.ArrayShape(s.view)
		header = npy.Header{Element: shown.Element, BigEndian: s.view.ByteOrder.IsBig(), Shape: shape}.Marshal()
	}
	if err != nil {
		return nil, nil, 0, s.dir.named(err)
	}
	return r, header, int64(len(header)) + shown.Size(), nil
}

func (s payloadSource) size() (int64, error) {
	_, _, size, err := s.describe()
	return size, err
}

func (s payloadSource) open(errors *journal) (openSource, error) {
	r, header, size, err := s.describe()
	if err != nil {
		return nil, err
	}
	release, err := r.File().Hold()
	if err != nil {
		return nil, err
	}
	return &payloadReader{record: r, view: s.view, header: header, size: size, release: release, errors: errors}, nil
}

// A payloadReader is a Committed.
type payloadReader struct {
	record  *store.Record
	view    field.View
	header  []byte
	size    int64
	errors  *journal
	release func()
	uncache func() // nil unless the kernel may cache it

	// The payload is opened at the first read, as a file with site lists needs a table for it.
	once    sync.Once
	payload *store.Payload
	stream  *store.Stream
	err     error
}

func (r *payloadReader) start() error {
	r.once.Do(func() {
		r.payload, r.err = r.record.Payload(r.view)
		if r.err == nil {
			r.stream = r.payload.NewStream()
		}
	})
	return r.errors.report(r.err)
}

func (r *payloadReader) Cacheable() bool { return r.uncache != nil }

func (r *payloadReader) Size() int64 { return r.size }

func (r *payloadReader) Await(ctx context.Context) error {
	if err := r.start(); err != nil {
		return err
	}
	return r.errors.report(r.payload.Await(ctx))
}

func (r *payloadReader) Err() error {
	if err := r.start(); err != nil {
		return err
	}
	return r.errors.report(r.payload.Err())
}

// split copies the header's part of a read, and returns its length and where the rest begins in the payload.
func (r *payloadReader) split(p []byte, offset int64) (n int, rest int64) {
	if length := int64(len(r.header)); offset >= length {
		return 0, offset - length
	}
	return copy(p, r.header[offset:]), 0
}

func (r *payloadReader) Lend(ctx context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	n, rest := r.split(spare, offset)
	err := r.start()
	if err == nil {
		// The stream would wait for the verdict too, but deaf to the context.
		err = r.errors.report(r.payload.Prepare(ctx, rest, int64(len(spare)-n)))
	}
	if err != nil {
		return nil, func() {}, err
	}
	parts, done, err := r.stream.Lend(spare[n:], rest)
	if n > 0 {
		parts = append([][]byte{spare[:n]}, parts...)
	}
	return parts, done, r.errors.report(err)
}

func (r *payloadReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.start(); err != nil {
		return 0, err
	}
	n, rest := r.split(p, offset)
	if n == len(p) {
		return n, nil
	}
	more, err := r.payload.ReadAt(p[n:], rest)
	if errors.Is(err, io.EOF) {
		return n + more, io.EOF
	}
	return n + more, r.errors.report(err)
}

func (r *payloadReader) Close() {
	r.once.Do(func() { r.err = io.ErrClosedPipe })
	if r.stream != nil {
		r.stream.Close()
	}
	r.release()
	if r.uncache != nil {
		r.uncache()
	}
}
