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
			return o.copyStored(ctx, e, master)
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

func (o *output) canCopy(e *entry) bool {
	s := e.Stored
	return s.Exists() && s.File.File() != nil && s.Together() && s.Length == e.Size() && s.Length >= bufferSize && !o.isListed(e.Description)
}

// copyStored has the kernel copy the bytes while they are summed here.
func (o *output) copyStored(ctx context.Context, e *entry, master frame.Header) error {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		e.sum, err = Scan(ctx, Data{Source: e.Source})
		return err
	})
	both.Go(func() error {
		from, _ := e.Stored.Locate(0)
		return o.master().frame(master, func(data io.WriteCloser) error {
			return frame.Skip(data, func(size int64) error {
				from += size
				return o.master().copyFrom(ctx, e.Stored.File.File(), from-size, size)
			})
		})
	})
	return both.Wait()
}

// translate writes the sites in each volume's order.
func (o *output) translate(ctx context.Context, e *entry, data Data, master frame.Header) error {
	p, err := newPump(data)
	if err != nil {
		return err
	}
	err = o.eachBinary(e, master, func(c *cursor, h frame.Header) error {
		return c.frame(h, func(out io.WriteCloser) error {
			if o.isListed(e.Description) {
				return o.writeListed(ctx, p, out, c.volume)
			}
			return p.write(ctx, out, 0, h.Length)
		})
	})
	e.sum = p.sum
	return err
}

// writeListed goes through a volume's site list in batches, so that memory stays small.
func (t *target) writeListed(ctx context.Context, p *pump, out io.Writer, volume int) error {
	box, err := field.LayoutOf(p.Source.Description, field.StoredView)
	if err != nil {
		return err
	}
	const batchSize = 1 << 18
	var batch lattice.SiteList
	writeBatch := func() error {
		size := int64(len(batch)) * int64(p.Source.SiteSize())
		p.translation.Sites, batch = batch, batch[:0]
		return p.write(ctx, out, 0, size)
	}
	return disk.Guard(func() error {
		for rank := range t.ranksIn(volume, box) {
			batch = append(batch, rank)
			if len(batch) < batchSize {
				continue
			}
			if err := writeBatch(); err != nil {
				return err
			}
		}
		return writeBatch()
	})
}
