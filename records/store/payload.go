package store

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/codec/sealed"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
)

// Payload returns the record's data in a view. It reads none of it, and all views share one verdict.
func (r *Record) Payload(view field.View) (*payload.Payload, error) {
	l, err := r.Ledger()
	if err != nil {
		return nil, err
	}
	p, err := payload.New(l.Source(), view, l)
	if err != nil {
		return nil, r.Wrap(err)
	}
	return p, nil
}

// ArrayHeader returns what an .npy file has before the payload of a field in a view.
func ArrayHeader(d field.Description, view field.View) ([]byte, error) {
	shape, err := d.ArrayShape(view)
	if err != nil {
		return nil, err
	}
	return arrayHeader(d, view, shape)
}

// NodeArrayHeader is ArrayHeader for a node's slice, which has no axis of nodes.
func NodeArrayHeader(d field.Description, view field.View, node int) ([]byte, error) {
	slice, err := d.Node(view, node)
	if err != nil {
		return nil, err
	}
	shape, err := d.ArrayShape(slice.View)
	if err != nil {
		return nil, err
	}
	if view.Grid.Volume() > 1 {
		shape = shape[1:]
	}
	return arrayHeader(d, slice.View, shape)
}

func arrayHeader(d field.Description, view field.View, shape []int) ([]byte, error) {
	shown, err := d.In(view)
	return npy.Header{Element: shown.Element, BigEndian: view.ByteOrder.IsBig(), Shape: shape}.Marshal(), err
}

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
