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

// A pump is the one loop that writes a payload and sums it.
type pump struct {
	Data
	// translation gives the stored bytes. Its Sites may be changed between two runs.
	translation lattice.Translation

	mu  sync.Mutex
	sum lattice.Checksum
}

func newPump(data Data) (*pump, error) {
	stored, err := field.Stored(data.Source)
	return &pump{Data: data, translation: stored}, err
}

// run writes size bytes of the Sites from the byte start on, and adds their share to the sum.
func (p *pump) run(ctx context.Context, out io.Writer, start, size int64) error {
	stages := make([]parallel.Stage, 0, 4)
	if p.Stream != nil {
		stages = append(stages, parallel.Reading(p.Stream))
	}
	stages = append(stages, parallel.Stage{Work: func(block []byte, offset int64) error {
		return disk.Guard(func() error { p.translate(block, start+offset); return nil })
	}})
	for _, w := range []io.Writer{p.Tee, out} {
		if w != nil {
			stages = append(stages, parallel.Writing(w))
		}
	}
	return parallel.Stages(ctx, size, stages...)
}

// translate leaves the stored bytes in a block. If there is a Stream, the block has its bytes.
func (p *pump) translate(block []byte, offset int64) {
	var share lattice.Checksum
	if t := &p.translation; p.Stream == nil {
		share = t.ReadSum(block, offset)
	} else {
		if !t.Encoding.BigEndian {
			lattice.SwapWords(block, t.Encoding.WordSize)
		}
		share = lattice.Sum(t.Sites, t.Encoding.SiteSize, block, offset)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sum = p.sum.Combine(share)
}

// write is run for bytes that count as progress.
func (p *pump) write(ctx context.Context, out io.Writer, start, size int64) error {
	return p.run(ctx, report.Writer(ctx, out), start, size)
}

// Scan reads data without storing it, and returns its SciDAC checksum.
func Scan(ctx context.Context, data Data) (lattice.Checksum, error) {
	p, err := newPump(data)
	if err != nil {
		return lattice.Checksum{}, err
	}
	err = p.run(ctx, nil, 0, data.Source.Size())
	return p.sum, err
}

// SumNode returns the share of a source's checksum which one node of a layout has.
func SumNode(ctx context.Context, source field.Source, layout *lattice.Layout, node int) (lattice.Checksum, error) {
	p, err := newPump(Data{Source: source})
	if err != nil {
		return lattice.Checksum{}, err
	}
	p.translation.Sites = layout
	size := layout.NodeSites() * int64(source.SiteSize())
	err = p.run(ctx, nil, int64(node)*size, size)
	return p.sum, err
}

// CheckSum fails with errs.ErrChecksum unless a source has the checksum want.
func CheckSum(ctx context.Context, source field.Source, want lattice.Checksum) error {
	sum, err := Scan(ctx, Data{Source: source})
	if err != nil {
		return err
	}
	return CompareSums(want, sum)
}
