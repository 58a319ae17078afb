package write

import (
	"context"
	"io"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// Data is the numbers of a payload.
type Data struct {
	Source field.Source
	// Stream, if not nil, takes the place of the Source's Storage. It gives
	// the same sites in rank order, and must itself explain an early end.
	Stream io.Reader
	// Tee, if not nil, is also given the payload: big-endian, in rank order.
	Tee io.Writer
}

// A stretch is some bytes of a payload whose sites are in an order.
type stretch struct {
	order       lattice.Sequence // nil means by rank
	start, size int64
}

func (d Data) all() stretch { return stretch{size: d.Source.Size()} }

func (d Data) node(layout *lattice.Layout, node int) stretch {
	size := layout.NodeSites() * int64(d.Source.SiteSize())
	return stretch{layout, int64(node) * size, size}
}

// pump is the one loop that writes a payload and sums it. It returns the
// stretch's share of the checksum. If out is nil, it only sums.
func (d Data) pump(ctx context.Context, s stretch, out io.Writer) (sum lattice.Checksum, err error) {
	stored, err := field.Stored(d.Source)
	if err != nil {
		return sum, err
	}
	if s.order != nil {
		stored.Sites = s.order
	}
	var stages []parallel.Stage
	if d.Stream != nil {
		stages = append(stages, parallel.Reading(d.Stream))
	}
	var mu sync.Mutex
	stages = append(stages, parallel.Stage{Work: func(block []byte, offset int64) error {
		return disk.Guard(func() error {
			share := d.translate(&stored, block, s.start+offset)
			mu.Lock()
			defer mu.Unlock()
			sum = sum.Combine(share)
			return nil
		})
	}})
	if d.Tee != nil {
		stages = append(stages, parallel.Writing(d.Tee))
	}
	if out != nil {
		stages = append(stages, parallel.Writing(report.Writer(ctx, out)))
	}
	err = parallel.Stages(ctx, s.size, stages...)
	return sum, err
}

// translate leaves the stored bytes in a block, and returns their share. If there is a Stream, the block has its bytes.
func (d Data) translate(t *lattice.Translation, block []byte, offset int64) lattice.Checksum {
	if d.Stream == nil {
		return t.ReadSum(block, offset)
	}
	if !t.Encoding.BigEndian {
		lattice.SwapWords(block, t.Encoding.WordSize)
	}
	return lattice.Sum(t.Sites, t.Encoding.SiteSize, block, offset)
}

// Scan reads data without storing it, and returns its SciDAC checksum.
func Scan(ctx context.Context, d Data) (lattice.Checksum, error) { return d.pump(ctx, d.all(), nil) }

// SumNode returns the share of a source's checksum which one node of a layout has.
func SumNode(ctx context.Context, source field.Source, layout *lattice.Layout, node int) (lattice.Checksum, error) {
	d := Data{Source: source}
	return d.pump(ctx, d.node(layout, node), nil)
}

// CheckSum fails with errs.ErrChecksum unless a source has the checksum want.
func CheckSum(ctx context.Context, source field.Source, want lattice.Checksum) error {
	sum, err := Scan(ctx, Data{Source: source})
	if err != nil {
		return err
	}
	return CompareSums(want, sum)
}
