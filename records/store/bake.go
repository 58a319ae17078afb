package store

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
)

// Bake writes the record's payload in a view to a new file, as a sealed array with as
// many elements as there are sites. The file is made as by [Publish], in one pass.
func (r *Record) Bake(ctx context.Context, path string, view field.View) error {
	if r.Kind == field.Opaque {
		return r.Wrap(errs.Invalidf("it is opaque, so it has no sites: %s", r.Reason))
	}
	shown, err := r.In(view)
	if err != nil {
		return r.Wrap(err)
	}
	header, err := sealed.Header(field.Sites(shown), shown.SiteSize())
	if err != nil {
		return r.Wrap(err)
	}
	p, err := r.Payload(view)
	if err != nil {
		return err
	}
	if note := field.BasisNote(r.Description, view); note != "" {
		report.Notef(ctx, "%s: %s", r.Label(), note)
	}
	return Publish(path, func(w io.WriterAt) error { return p.Behind(header).DraftAt(ctx, w) })
}

// Publish makes a new file. It appears only once write has succeeded and all is on disk, and never in the place of another.
func Publish(path string, write func(io.WriterAt) error) error {
	if err := archive.CheckWritable(path); err != nil {
		return err
	}
	return disk.Publish(path, func(file disk.File) error { return write(file) })
}
