package records

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// Bake writes the record's payload in a view to a new file, as a sealed array with as
// many elements as there are sites. The file appears only once it is verified and on
// disk, and never in the place of another. Progress may be nil.
func (r *Record) Bake(ctx context.Context, path string, view View, progress func(bytes int64)) error {
	if r.Kind == Opaque {
		return r.wrap(errs.Invalidf("it is opaque, so it has no sites: %s", r.Reason))
	}
	p, err := r.Payload(view)
	if err != nil {
		return err
	}
	sites := field.Sites(r.Description)
	header, err := sealed.Header(sites, int(p.Size()/sites))
	if err != nil {
		return r.wrap(err)
	}
	return disk.Publish(path, func(array disk.File) error {
		out := io.NewOffsetWriter(array, 0)
		if _, err := out.Write(header); err != nil {
			return err
		}
		_, err := p.WriteTo(&observer{ctx, out, progress})
		return err
	})
}

// An observer is a writer that reports its progress, and stops when it is cancelled.
type observer struct {
	ctx      context.Context
	w        io.Writer
	progress func(int64)
}

func (o *observer) Write(p []byte) (int, error) {
	if err := context.Cause(o.ctx); err != nil {
		return 0, err
	}
	n, err := o.w.Write(p)
	if o.progress != nil {
		o.progress(int64(n))
	}
	return n, err
}
