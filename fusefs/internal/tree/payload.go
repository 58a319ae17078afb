package tree

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/store"
)

// payloadSource is a stored record's data in a view, behind a header if it is an .npy file.
type payloadSource struct {
	dir     *recordDir
	view    field.View
	asArray bool   // with a header that is made for it
	header  []byte // or with the one that it was saved with
}

func (s payloadSource) shown() (shownField, error) {
	r, err := s.dir.Stored()
	if err != nil {
		return shownField{}, err
	}
	f := shownField{file: r.File(), description: r.Description, view: s.view, header: s.header, payload: r.Payload}
	if err := f.measure(s.asArray); err != nil {
		return f, s.dir.named(err)
	}
	return f, nil
}

func (s payloadSource) size() (int64, error) {
	f, err := s.shown()
	return f.size, err
}

func (s payloadSource) open(errors *journal) (openSource, error) {
	f, err := s.shown()
	if err != nil {
		return nil, err
	}
	return f.open(errors)
}

// A shownField is a field of a file, as one file of the tree shows it.
type shownField struct {
	file        *store.File
	description field.Description
	view        field.View
	header      []byte
	size        int64
	payload     func(field.View) (*payload.Payload, error)
}

// measure sets the size, and first the header if the field is to be an .npy file.
func (f *shownField) measure(asArray bool) error {
	shown, err := f.description.In(f.view)
	if err == nil && asArray {
		f.header, err = store.ArrayHeader(f.description, f.view)
	}
	if err == nil {
		f.size = int64(len(f.header)) + shown.Size()
	}
	return err
}

func (f shownField) open(errors *journal) (openSource, error) {
	release, err := f.file.Hold()
	if err != nil {
		return nil, err
	}
	return &payloadReader{field: f, release: release, errors: errors}, nil
}

// A payloadReader is a Committed.
type payloadReader struct {
	field   shownField
	errors  *journal
	release func()
	uncache func() // nil unless the kernel may cache it

	// The payload is made at its first use, with no lock of the tree held: a file with site lists needs a table for it.
	once    sync.Once
	payload *payload.Payload
	stream  *payload.Stream
	err     error
}

func (r *payloadReader) Payload() (*payload.Payload, error) {
	r.once.Do(func() {
		var p *payload.Payload
		if p, r.err = r.field.payload(r.field.view); r.err == nil {
			r.payload = p.Behind(r.field.header)
			r.stream = r.payload.NewStream()
		}
	})
	return r.payload, r.errors.report(r.err)
}

func (r *payloadReader) NodePayload(node int) (*payload.Payload, error) {
	f := r.field
	if f.description.Kind == field.Opaque {
		return nil, errs.Invalidf("only a field has a slice for each node, and this record is opaque")
	}
	slice, err := f.description.Node(f.view, node)
	if err != nil {
		return nil, err
	}
	if f.header != nil {
		if f.header, err = store.NodeArrayHeader(f.description, f.view, node); err != nil {
			return nil, err
		}
	}
	p, err := f.payload(slice.View) // a half record's slices lie in another view than the one that shows it whole
	if err != nil {
		return nil, err
	}
	return p.Slice(slice.Offset, slice.Length).Behind(f.header), nil
}

func (r *payloadReader) Await(ctx context.Context) error {
	p, err := r.Payload()
	if err != nil {
		return err
	}
	return r.errors.report(p.Await(ctx))
}

func (r *payloadReader) Cacheable() bool { return r.uncache != nil }

func (r *payloadReader) Lend(ctx context.Context, spare []byte, offset int64) ([]byte, func(), error) {
	if err := r.Await(ctx); err != nil {
		return nil, func() {}, err
	}
	data, done, err := r.stream.Lend(ctx, spare, offset)
	return data, done, r.errors.report(err)
}

func (r *payloadReader) ReadAt(data []byte, offset int64) (int, error) {
	p, err := r.Payload()
	if err != nil {
		return 0, err
	}
	n, err := p.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, r.errors.report(err)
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
