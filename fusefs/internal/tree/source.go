package tree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/system/fault"
)

// A source is the contents of a file that is not being written. Its methods need
// the tree's lock, so they leave long work to the first read.
type source interface {
	size() (int64, error)
	open(errors *journal) (openSource, error)
}

// An openSource needs no lock.
type openSource interface {
	Reader
	io.ReaderAt
}

type readerAt interface {
	io.ReaderAt
	Close()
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

func (r *textReader) Lend(_ context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	n, err := r.data.ReadAt(spare, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return [][]byte{spare[:n]}, func() {}, r.errors.report(err)
}

func (*textReader) Cacheable() bool { return false }

func (r *textReader) Close() {
	if r.release != nil {
		r.release()
	}
}

// openStaged returns a reader that keeps a staged file's bytes, also after it has committed.
func openStaged(staged *stage.File, errors *journal) (Reader, error) {
	release, err := staged.Hold()
	if err != nil {
		return nil, err
	}
	return &textReader{staged, release, errors}, nil
}

// unheld is a staged file that may be removed at any time.
type unheld struct{ *stage.File }

func (unheld) Close() {}

// guarded is a mapping.
type guarded []byte

func (g guarded) ReadAt(p []byte, offset int64) (n int, err error) {
	err = fault.Guard(func() (err error) { n, err = bytes.NewReader(g).ReadAt(p, offset); return err })
	return n, err
}

// A pin is a reader with several users. The last to close it closes the reader.
type pin struct {
	readerAt
	users atomic.Int64
}

func newPin(r readerAt) *pin { return (&pin{readerAt: r}).share() }

func (p *pin) share() *pin {
	p.users.Add(1)
	return p
}

func (p *pin) Close() {
	if p.users.Add(-1) == 0 {
		p.readerAt.Close()
	}
}

// pinned is a source that is open already.
type pinned struct {
	pin    *pin
	length int64
}

func (p pinned) size() (int64, error) { return p.length, nil }

func (p pinned) open(errors *journal) (openSource, error) {
	return &textReader{p.pin.share(), p.pin.Close, errors}, nil
}
