package records

import (
	"cmp"
	"context"
	"io"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// Record is one logical record of a File. Its fields are read-only.
type Record struct {
	Description
	Number int    // its place in the file, from 0
	Reason string // why an Opaque record is not understood

	record *store.Record
}

// XML returns the user's record metadata, or nil if there is none.
func (r *Record) XML() ([]byte, error) { return r.record.XML() }

// Check reads all the stored bytes afresh. If the checksum is wrong, the error wraps
// ErrChecksum and ErrDamaged. Progress may be nil; it is told of bytes as they are done.
func (r *Record) Check(ctx context.Context, progress func(bytes int64)) error {
	return r.record.Check(report.Counting(ctx, progress))
}

// Bake writes the record's payload in a view to a new file, as a sealed array with as
// many elements as there are sites. The file appears only once it is verified and on
// disk, and never in the place of another. Progress may be nil.
func (r *Record) Bake(ctx context.Context, path string, view View, progress func(bytes int64)) error {
	return r.record.Bake(report.Counting(ctx, progress), path, field.View(view))
}

// Payload is a record's data in one view, translated on demand. Goroutines may share one.
// If the file changes, reads give the bytes that the record had, or fail.
type Payload struct{ data *payload.Payload }

// Payload returns the record's data in a view, once the whole record is verified. All views share that work.
func (r *Record) Payload(view View) (*Payload, error) {
	return r.PayloadContext(context.Background(), view)
}

// PayloadContext is Payload that can be cancelled.
func (r *Record) PayloadContext(ctx context.Context, view View) (*Payload, error) {
	data, err := r.record.Payload(field.View(view))
	if err == nil {
		err = data.Await(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Payload{data}, nil
}

// Size returns the payload's length in bytes.
func (p *Payload) Size() int64 { return p.data.Size() }

// ReadAt implements io.ReaderAt. Any offset and length will do.
func (p *Payload) ReadAt(dst []byte, offset int64) (int, error) { return p.data.ReadAt(dst, offset) }

// WriteTo streams the whole payload on all cores.
func (p *Payload) WriteTo(w io.Writer) (written int64, err error) {
	ctx := report.Counting(context.Background(), func(bytes int64) { written += bytes })
	err = p.data.Copy(ctx, w)
	return written, err
}

// Await returns the error that every read now gives, if there is one, or the context's.
func (p *Payload) Await(ctx context.Context) error {
	return cmp.Or(context.Cause(ctx), p.data.Await(ctx))
}
