package payload

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// Payload is a record's data in one view, translated on demand. Goroutines may share one.
type Payload struct {
	ledger   *Ledger
	arranged *field.Arranged
	size     int64
}

// New returns a record's data in a view.
func New(ledger *Ledger, view field.View) (*Payload, error) {
	arranged, err := field.Show(ledger.Source(), view)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ledger.options.Label, err)
	}
	return &Payload{ledger, arranged, arranged.Size()}, nil
}

// Size returns the payload's length in bytes.
func (p *Payload) Size() int64 { return p.size }

// Await returns the verdict on the record, and first reads what no reader has.
// It returns nil at once if there is no checksum to test.
func (p *Payload) Await(ctx context.Context) error { return p.ledger.Await(ctx, nil) }

// Prepare does the waiting that a read of a range would, so that it can be cancelled.
func (p *Payload) Prepare(ctx context.Context, offset, length int64) error {
	if offset < p.size && offset+length >= p.size {
		return p.Await(ctx)
	}
	return p.ledger.admit(ctx, p.ledger.watch.State())
}

// Err returns the error that every read now gives, or nil if there is none yet.
func (p *Payload) Err() error { return p.ledger.Err() }

// ReadAt implements io.ReaderAt. Any offset and length will do.
func (p *Payload) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errs.Invalidf("%s: negative offset %d", p.ledger.options.Label, offset)
	}
	n := max(0, min(int64(len(dst)), p.size-offset))
	err := p.fill(dst[:n], offset)
	if err == nil {
		err = p.release(offset, n)
	}
	if err != nil {
		return 0, err
	}
	if n < int64(len(dst)) {
		return int(n), io.EOF
	}
	return int(n), nil
}

func (p *Payload) fill(dst []byte, offset int64) error {
	return p.ledger.Fill(dst, func() { p.arranged.Read(dst, offset) })
}

// release decides whether a range may go to a reader. The last byte waits for the verdict.
func (p *Payload) release(offset, length int64) error {
	if length > 0 && offset+length == p.size {
		return p.Await(context.Background())
	}
	return p.Err()
}

// WriteTo streams the whole payload on all cores. If the checksum is wrong, it
// fails before it writes the last block.
func (p *Payload) WriteTo(w io.Writer) (written int64, err error) {
	err = parallel.Pipeline(p.size, p.fill, func(block []byte) error {
		if err := p.release(written, int64(len(block))); err != nil {
			return err
		}
		n, err := w.Write(block)
		written += int64(n)
		return err
	})
	return written, err
}

// SumOf returns the SciDAC checksum of a source that is made from the Ledger's, once the record is verified.
func (l *Ledger) SumOf(ctx context.Context, source field.Source) (sum lattice.Checksum, err error) {
	stored, err := field.Stored(source)
	if err != nil {
		return sum, err
	}
	var mu sync.Mutex
	err = parallel.EachBlock(ctx, source.Size(), func(buffer []byte, offset int64) error {
		var share lattice.Checksum
		err := l.Fill(buffer, func() { share = stored.ReadSum(buffer, offset) })
		mu.Lock()
		defer mu.Unlock()
		sum = sum.Combine(share)
		return err
	})
	if err != nil {
		return sum, err
	}
	return sum, l.Await(ctx, nil)
}
