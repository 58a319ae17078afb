package records

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/codec/sealed"
)

// Bake writes the record's payload to a new file as a sealed array, one element
// a site. The file appears only once it is verified and sealed. Progress may be nil.
func (r *Record) Bake(ctx context.Context, path string, view View, progress func(bytes int64)) error {
	if r.Kind == Opaque {
		return r.wrap(invalidf("it is opaque, so it has no sites: %s", r.Reason))
	}
	if exists(path) {
		return fmt.Errorf("%s: %w: remove it, or choose another name", path, fs.ErrExist)
	}
	p, err := r.Payload(view)
	if err != nil {
		return err
	}
	array, err := bakeArray(filepath.Dir(path), path, r.sites(), r.SiteSize(), func(a *sealed.Array) error {
		_, err := p.WriteTo(&observer{ctx, io.NewOffsetWriter(a, 0), progress})
		return err
	})
	if err != nil {
		return err
	}
	return array.Close()
}

// bakeArray fills a new array in a scratch directory under dir. It then seals
// it and renames it to path. With no path, it lasts only as long as its mapping.
func bakeArray(dir, path string, length int64, stride int, fill func(*sealed.Array) error) (*sealed.Array, error) {
	scratch, err := os.MkdirTemp(dir, ".qiofs-bake-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, "array")
	array, err := sealed.Create(draft, length, stride)
	if err != nil {
		return nil, err
	}
	if path == "" {
		os.RemoveAll(scratch) // now, so that nothing is left if the process is killed
	}
	if err = guard(func() error { return fill(array) }); err == nil && path != "" {
		if err = array.Seal(); err == nil {
			err = os.Rename(draft, path)
		}
	}
	if err != nil {
		array.Close()
		return nil, err
	}
	return array, nil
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
