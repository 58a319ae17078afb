package scatter

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/lattice"
)

// crewSize slabs are translated and written while the next is read.
const crewSize = 3

// buffers hold one slab, as it came and as it is stored.
type buffers struct{ in, out []byte }

var spareBuffers = sync.Pool{New: func() any { return new(buffers) }}

// A crew works on slabs in the background, and adds up their checksums.
type crew struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	group    errgroup.Group
	alone    bool // the work is too small to be worth a goroutine
	mu       sync.Mutex
	checksum lattice.Checksum
}

func (p *Plan) newCrew(ctx context.Context) *crew {
	c := &crew{alone: p.NodeSize() <= p.limits.segment}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	c.group.SetLimit(crewSize)
	return c
}

// A task returns the checksum of the sites that it has completed.
type task func(*buffers) (lattice.Checksum, error)

// do calls load at once, and then work on the same buffers. It returns the first error of any so far.
func (c *crew) do(load func(*buffers) error, work task) error {
	if err := context.Cause(c.ctx); err != nil {
		return err
	}
	b := spareBuffers.Get().(*buffers)
	if err := load(b); err != nil {
		return err
	}
	run := func() error {
		defer spareBuffers.Put(b)
		sum, err := work(b)
		if err != nil {
			c.stop(err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.checksum = c.checksum.Combine(sum)
		return err
	}
	if c.alone {
		return run()
	}
	c.group.Go(run)
	return nil
}

// wait returns once all work so far is done.
func (c *crew) wait() error { return c.group.Wait() }

// finish waits too, so that nothing is written after it returns. err is the caller's own.
func (c *crew) finish(err error) (lattice.Checksum, error) {
	defer c.stop(nil)
	if failed := c.wait(); failed != nil {
		return lattice.Checksum{}, failed
	}
	return c.checksum, err
}
