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
	if s := p.shelved(); s != nil {
		return s.copy(ctx, w, p.Await)
	}
	return p.stream(ctx, w, func(block []byte, offset int64) error { return p.read(report.Counting(ctx, nil), block, offset) })
}

// Draft is Copy in one pass: the verdict comes last. After an error, throw away what was written.
func (p *Payload) Draft(ctx context.Context, w io.Writer) error {
	if s := p.shelved(); s != nil {
		return p.conclude(ctx, s.copy(ctx, w, func(context.Context) error { return nil }))
	}
	return p.conclude(ctx, p.stream(ctx, w, p.draft))
}

// DraftAt is Draft that writes from all cores, in any order.
func (p *Payload) DraftAt(ctx context.Context, w io.WriterAt) error {
	if p.isTransposed() && p.arranged.Fields()*p.arranged.Stretch() > tileSize { // a smaller node would take many short writes
		if _, err := w.WriteAt(p.header, 0); err != nil {
			return err
		}
		return p.conclude(ctx, p.eachNode(func(b band, offset int64) error { return p.transposeTo(ctx, w, offset, b) }))
	}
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
	if p.isTransposed() {
		copy(dst, p.header)
		return p.conclude(ctx, p.eachNode(func(b band, offset int64) error { return p.transposeInto(ctx, dst[offset:], b) }))
	}
	return p.conclude(ctx, parallel.Each(ctx, parallel.BlockCount(p.size), func(n int64) error {
		offset, length := n*parallel.BlockSize, parallel.BlockLength(n, p.size)
		defer report.Advance(ctx, length)
		return p.draft(dst[offset:][:length], offset)
	}))
}

func (p *Payload) stream(ctx context.Context, w io.Writer, fill func(block []byte, offset int64) error) error {
	return parallel.Stages(ctx, p.size, parallel.Stage{Work: fill}, parallel.Writing(report.Writer(ctx, w)))
}

// conclude ends a draft with the verdict.
func (p *Payload) conclude(ctx context.Context, err error) error {
	if err != nil {
		return p.explain(ctx, err)
	}
	return p.answer(report.Counting(ctx, nil), isSound)
}
