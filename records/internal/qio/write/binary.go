package write

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// binary writes a record's data to its volumes, and leaves its checksum in the entry.
func (o *output) binary(ctx context.Context, e *entry, master frame.Header) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	store := func(data Data) (err error) {
		data.Source.Description = e.Description
		switch {
		case e.packed:
			data.Source, err = packed(ctx, data.Source, e.Checksum)
			e.Checksum = nil
		case o.canCopy(e):
			return o.copyStored(ctx, e, data, master)
		}
		if err != nil {
			return err
		}
		return o.translate(ctx, e, data, master)
	}
	if err := e.open(ctx, !o.isListed(e.Description) && !e.packed, store); err != nil {
		return err
	}
	return e.confirm(e.sum)
}

func (r *Record) confirm(sum lattice.Checksum) error {
	if r.Checksum != nil && sum != *r.Checksum {
		return CompareSums(*r.Checksum, sum)
	}
	if r.Confirm != nil {
		return r.Confirm(sum)
	}
	return nil
}

func (r *Record) open(ctx context.Context, inRankOrder bool, store func(Data) error) error {
	if r.Open == nil {
		return store(Data{Source: r.Source})
	}
	return r.Open(ctx, inRankOrder, store)
}

// canCopy reports whether the kernel can copy the record's stored bytes, and whether that is worth while.
func (o *output) canCopy(e *entry) bool {
	s := e.Stored
	liesInAFile := s.Exists() && s.File.File() != nil && s.Together()
	return liesInAFile && s.Length == e.Size() && s.Length >= bufferSize && !o.isListed(e.Description)
}

// copyStored has the kernel copy the bytes while they are summed here.
func (o *output) copyStored(ctx context.Context, e *entry, data Data, master frame.Header) error {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		e.sum, err = Scan(ctx, data)
		return err
	})
	both.Go(func() error {
		from, _ := e.Stored.Locate(0)
		return o.master().frame(master, func(out io.WriteCloser) error {
			return frame.Skip(out, func(size int64) error {
				from += size
				return o.master().copyFrom(ctx, e.Stored.File.File(), from-size, size)
			})
		})
	})
	return both.Wait()
}

// translate writes each volume's binary frame, with the sites in that volume's order.
func (o *output) translate(ctx context.Context, e *entry, data Data, master frame.Header) error {
	e.sum = lattice.Checksum{}
	for v := range e.lengths {
		c, h := o.cursors[v], master
		if v > 0 {
			h = o.binaryHeader(e, v)
		}
		err := c.frame(h, func(out io.WriteCloser) error {
			return o.eachStretch(data, v, func(s stretch) error {
				share, err := data.pump(ctx, s, out)
				e.sum = e.sum.Combine(share)
				return err
			})
		})
		if err == nil && v > 0 {
			err = c.rest()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachStretch calls write for a volume's part of the data. It goes through a site list in batches, so that memory stays small.
func (t *target) eachStretch(data Data, volume int, write func(stretch) error) error {
	if !t.isListed(data.Source.Description) {
		return write(data.all())
	}
	box, err := field.LayoutOf(data.Source.Description, field.StoredView)
	if err != nil {
		return err
	}
	const batchSize = 1 << 18
	var batch lattice.SiteList
	writeBatch := func() error { return write(stretch{batch, 0, int64(len(batch)) * int64(data.Source.SiteSize())}) }
	return disk.Guard(func() error {
		for rank := range t.ranksIn(volume, box) {
			if batch = append(batch, rank); len(batch) < batchSize {
				continue
			}
			if err := writeBatch(); err != nil {
				return err
			}
			batch = batch[:0]
		}
		return writeBatch()
	})
}
