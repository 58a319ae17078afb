package tree

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/ingest"
)

// A source is the contents of a file that is not being written. Its methods run
// under the tree's lock, so they leave long work to the first read.
type source interface {
	size() (int64, error)
	open(errors *journal) (openSource, error)
}

// An openSource is used without that lock.
type openSource interface {
	Reader
	io.ReaderAt
}

// generated is a source whose text is made anew for each use.
type generated func() ([]byte, error)

func fixed(text []byte) generated { return func() ([]byte, error) { return text, nil } }

func (g generated) size() (int64, error) {
	text, err := g()
	return int64(len(text)), err
}

func (g generated) open(*journal) (openSource, error) {
	text, err := g()
	if err != nil {
		return nil, err
	}
	return &textReader{data: bytes.NewReader(text)}, nil
}

func userXML(read generated) generated {
	return func() ([]byte, error) {
		text, err := read()
		if text == nil {
			text = []byte(ingest.MissingXML)
		}
		return text, err
	}
}

// A textReader lends the caller's own buffer. It is for all but committed payloads.
type textReader struct {
	data    io.ReaderAt
	release func()   // may be nil
	errors  *journal // may be nil, if reads cannot fail
}

func (r *textReader) ReadAt(p []byte, offset int64) (int, error) { return r.data.ReadAt(p, offset) }

func (r *textReader) Lend(_ context.Context, spare []byte, offset int64) ([]byte, func(), error) {
	n, err := r.data.ReadAt(spare, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return spare[:n], func() {}, r.errors.report(err)
}

func (*textReader) Cacheable() bool { return false }

func (r *textReader) Close() {
	if r.release != nil {
		r.release()
	}
}

// A keptSource is a staged file. Its readers keep its bytes, also after it has committed.
type keptSource struct{ staged *stage.File }

func (k keptSource) size() (int64, error) { return k.staged.Size(), nil }

func (k keptSource) open(errors *journal) (openSource, error) {
	release, err := k.staged.Hold()
	if err != nil {
		return nil, err
	}
	return &textReader{k.staged, release, errors}, nil
}
