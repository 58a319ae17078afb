package write

import (
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// binary writes a record's data to its volumes, and returns its checksum once the record has confirmed that.
func (o *output) binary(ctx context.Context, e *entry, master frame.Header) (lattice.Checksum, error) {
	if err := context.Cause(ctx); err != nil {
		return lattice.Checksum{}, err
	}
	write := o.translate
	switch {
	case e.Fill != nil && e.Size() < bufferSize:
		write = o.fillInMemory
	case e.Fill != nil:
		write = o.fillInPlace
	case o.canCopy(e):
		write = o.copyStored
	}
	sum, err := write(ctx, e, master)
	if err != nil {
		return sum, err
	}
	return sum, e.confirm(sum)
}

func (o *output) fill(e *entry, p *Payload) (sum lattice.Checksum, err error) {
	p.Position, err = o.positionsOf(e.Description)
	if err != nil {
		return sum, err
	}
	return e.Fill(p)
}

func (o *output) fillInPlace(_ context.Context, e *entry, master frame.Header) (lattice.Checksum, error) {
	places, err := o.hollowBinary(e, master)
	if err != nil {
		return lattice.Checksum{}, err
	}
	return o.fill(e, payloadAt(o.volumes, places))
}

func (o *output) fillInMemory(_ context.Context, e *entry, master frame.Header) (lattice.Checksum, error) {
	o.small = slices.Grow(o.small[:0], int(e.Size()))
	data := o.small[:e.Size()]
	clear(data)
	sum, err := o.fill(e, &Payload{size: e.Size(), memory: data})
	if err != nil {
		return sum, err
	}
	return sum, o.eachBinary(e, master, func(c *cursor, h frame.Header) error {
		part := data[:h.Length]
		data = data[h.Length:]
		return c.bytes(h, part)
	})
}

func (o *output) canCopy(e *entry) bool {
	s := e.Stored
	return s.Exists() && s.File.File() != nil && s.Together() && s.Length == e.Size() && s.Length >= bufferSize && !o.isListed(e.Description)
}

// copyStored has the kernel copy the bytes while they are summed here.
func (o *output) copyStored(ctx context.Context, e *entry, master frame.Header) (sum lattice.Checksum, err error) {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		sum, err = Sum(ctx, e.Source)
		return err
	})
	both.Go(func() error {
		from, _ := e.Stored.Locate(0)
		return o.master().frame(master, func(data io.WriteCloser) error {
			return frame.Skip(data, func(size int64) error {
				from += size
				return o.master().copyFrom(ctx, e.Stored.File.File(), from-size, size, e.Progress)
			})
		})
	})
	err = both.Wait()
	return sum, err
}

// translate writes the sites of the Source in each volume's order.
func (o *output) translate(ctx context.Context, e *entry, master frame.Header) (lattice.Checksum, error) {
	stored, err := field.Stored(e.Source)
	if err != nil {
		return lattice.Checksum{}, err
	}
	s := &streamer{ctx: ctx, entry: e, translation: stored}
	err = o.eachBinary(e, master, func(c *cursor, h frame.Header) error {
		return c.frame(h, func(data io.WriteCloser) error {
			if o.isListed(e.Description) {
				return s.writeListed(data, o.target, c.volume)
			}
			return s.write(data, h.Length)
		})
	})
	return s.total.sum, err
}

// A streamer writes an entry's sites, which it translates and sums on several cores.
type streamer struct {
	ctx         context.Context
	entry       *entry
	translation lattice.Translation
	total       tally
}

func (s *streamer) write(out io.Writer, size int64) error {
	return parallel.Pipeline(size, func(buffer []byte, offset int64) error {
		return s.total.read(&s.translation, buffer, offset)
	}, func(block []byte) error {
		if err := context.Cause(s.ctx); err != nil {
			return err
		}
		n, err := out.Write(block)
		s.entry.advance(int64(n))
		return err
	})
}

// writeListed goes through a volume's site list in batches, so that memory stays small.
func (s *streamer) writeListed(out io.Writer, t *target, volume int) error {
	box, err := field.LayoutOf(s.entry.Description, field.StoredView)
	if err != nil {
		return err
	}
	const batchSize = 1 << 18
	var batch lattice.SiteList
	writeBatch := func() error {
		size := int64(len(batch)) * int64(s.entry.SiteSize())
		s.translation.Sites, batch = batch, batch[:0]
		return s.write(out, size)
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

// A tally combines shares of a checksum from several goroutines.
type tally struct {
	mu  sync.Mutex
	sum lattice.Checksum
}

// read fills buffer from a translation, and adds the share of those bytes.
func (t *tally) read(from *lattice.Translation, buffer []byte, offset int64) error {
	return disk.Guard(func() error {
		share := from.ReadSum(buffer, offset)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.sum = t.sum.Combine(share)
		return nil
	})
}

// Sum returns the SciDAC checksum of a source's sites.
func Sum(ctx context.Context, source field.Source) (lattice.Checksum, error) {
	layout, err := field.LayoutOf(source.Description, field.StoredView)
	if err != nil {
		return lattice.Checksum{}, err
	}
	return SumNode(ctx, source, layout, 0)
}

// SumNode returns the share of that checksum which one node of a layout has.
func SumNode(ctx context.Context, source field.Source, layout *lattice.Layout, node int) (lattice.Checksum, error) {
	stored, err := field.Stored(source)
	if err != nil {
		return lattice.Checksum{}, err
	}
	stored.Sites = layout
	size := layout.NodeSites() * int64(source.SiteSize())
	var total tally
	err = parallel.EachBlock(ctx, size, func(buffer []byte, offset int64) error {
		return total.read(&stored, buffer, int64(node)*size+offset)
	})
	return total.sum, err
}

// CheckSum fails with errs.ErrChecksum unless a source has the checksum want.
func CheckSum(ctx context.Context, source field.Source, want lattice.Checksum) error {
	sum, err := Sum(ctx, source)
	if err != nil {
		return err
	}
	return compare(want, sum)
}
