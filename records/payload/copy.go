package payload

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// Copy writes the whole payload, translated on all cores, once the verdict is good.
func (p *Payload) Copy(ctx context.Context, w io.Writer) error {
	if err := p.Await(report.Counting(ctx, nil)); err != nil {
		return err
	}
	return p.stream(ctx, w, func(block []byte, offset int64) error { return p.read(report.Counting(ctx, nil), block, offset) })
}

// Draft is Copy in one pass: the verdict comes last. After an error, throw away what was written.
func (p *Payload) Draft(ctx context.Context, w io.Writer) error {
	return p.conclude(ctx, p.stream(ctx, w, p.draft))
}

// DraftAt is Draft that writes from all cores, in any order.
func (p *Payload) DraftAt(ctx context.Context, w io.WriterAt) error {
	return p.conclude(ctx, parallel.EachBlock(ctx, p.size, func(block []byte, offset int64) error {
		if err := p.draft(block, offset); err != nil {
			return err
		}
		n, err := w.WriteAt(block, offset)
		report.Advance(ctx, int64(n))
		return err
	}))
}

// DraftInto is DraftAt for memory of the payload's size.
func (p *Payload) DraftInto(ctx context.Context, dst []byte) error {
	return p.conclude(ctx, parallel.Each(ctx, parallel.BlockCount(p.size), func(n int64) error {
		offset, length := n*parallel.BlockSize, parallel.BlockLength(n, p.size)
		defer report.Advance(ctx, length)
		return p.draft(dst[offset:][:length], offset)
	}))
}

func (p *Payload) stream(ctx context.Context, w io.Writer, fill func(block []byte, offset int64) error) error {
	w = report.Writer(ctx, w)
	return parallel.Pipeline(p.size, fill, func(block []byte) error {
		_, err := w.Write(block)
		return err
	})
}

// conclude ends a draft with the verdict.
func (p *Payload) conclude(ctx context.Context, err error) error {
	if err != nil {
		return err
	}
	return p.Await(report.Counting(ctx, nil))
}
