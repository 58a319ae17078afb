package store

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
)

// Bake writes the record's payload in a view to a new file, as a sealed array with as
// many elements as there are sites. The file appears only once it is verified and on
// disk, and never in the place of another.
func (r *Record) Bake(ctx context.Context, path string, view field.View) error {
	if r.Kind == field.Opaque {
		return r.Wrap(errs.Invalidf("it is opaque, so it has no sites: %s", r.Reason))
	}
	p, err := r.Payload(view)
	if err != nil {
		return err
	}
	sites := field.Sites(r.Description)
	header, err := sealed.Header(sites, int(p.Size()/sites))
	if err != nil {
		return r.Wrap(err)
	}
	return disk.Publish(path, func(array disk.File) error {
		out := io.NewOffsetWriter(array, 0)
		if _, err := out.Write(header); err != nil {
			return err
		}
		_, err := p.WriteTo(report.Writer(ctx, out))
		return err
	})
}
