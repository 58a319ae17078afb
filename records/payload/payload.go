package payload

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// Payload is a field's data in one view, translated on demand. Goroutines may share one.
// It gives no byte before the verdict. If the file changes, it gives the bytes that the record had, or fails.
type Payload struct {
	ledgers  []*Ledger
	question question
	arranged *field.Arranged
	// Its bytes are the header, and then those of arranged from start on.
	header      []byte
	start, size int64
}

// New shows a source in a view. The source is a Ledger's, or is made from those of several. It reads nothing.
func New(source field.Source, view field.View, ledgers ...*Ledger) (*Payload, error) {
	arranged, err := field.Show(source, view)
	if err != nil {
		return nil, err
	}
	p := &Payload{ledgers: ledgers, arranged: arranged, size: arranged.Size()}
	if arranged.Element.Word().Size() < source.Element.Word().Size() {
		p.question = fitsSingle
	}
	return p, nil
}

// Slice returns a range of the data, which must all exist, with no header.
func (p *Payload) Slice(offset, length int64) *Payload {
	return &Payload{ledgers: p.ledgers, question: p.question, arranged: p.arranged, start: p.start + offset, size: length}
}

// Behind returns the same data behind a header, as in an .npy file.
func (p *Payload) Behind(header []byte) *Payload {
	q := *p
	q.header, q.size = header, p.size+int64(len(header)-len(p.header))
	return &q
}

// Size returns the payload's length in bytes.
func (p *Payload) Size() int64 { return p.size }

// Await returns the verdict, which every read waits for. Call it first, so that the wait can be cancelled.
func (p *Payload) Await(ctx context.Context) error { return p.explain(ctx, p.answer(ctx, p.question)) }

func (p *Payload) answer(ctx context.Context, q question) error {
	for _, l := range p.ledgers {
		if err := l.answer(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

// explain gives the verdict in place of a refused number, since damage is its likeliest cause.
func (p *Payload) explain(ctx context.Context, err error) error {
	if errors.Is(err, errs.ErrInvalid) {
		return cmp.Or(p.answer(report.Counting(ctx, nil), isSound), err)
	}
	return err
}

// pieceSize is worth handing to another core.
const pieceSize = 256 << 10

// ReadAt implements io.ReaderAt. Any offset and length will do, and a long read uses all cores.
func (p *Payload) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errs.Invalidf("negative offset %d", offset)
	}
	n := max(0, min(int64(len(dst)), p.size-offset))
	var err error
	if n <= pieceSize {
		err = p.read(context.Background(), dst[:n], offset)
	} else {
		err = parallel.Each(context.Background(), (n+pieceSize-1)/pieceSize, func(i int64) error {
			return p.read(context.Background(), dst[i*pieceSize:min((i+1)*pieceSize, n)], offset+i*pieceSize)
		})
	}
	if err != nil {
		return 0, err
	}
	if n < int64(len(dst)) {
		return int(n), io.EOF
	}
	return int(n), nil
}

// read is draft with the verdict before it. It asks for the verdict again
// afterwards, since a section that contradicts the proof reopens the question.
func (p *Payload) read(ctx context.Context, dst []byte, offset int64) (err error) {
	if err = p.Await(ctx); err != nil {
		return err
	}
	if err = p.draft(dst, offset); err == nil {
		err = p.Await(ctx)
	}
	if err != nil {
		clear(dst)
	}
	return err
}

// draft fills dst with the bytes from offset on, which count only after Await.
func (p *Payload) draft(dst []byte, offset int64) error {
	headerSize := int64(len(p.header))
	if offset < headerSize {
		dst, offset = dst[copy(dst, p.header[offset:]):], headerSize
	}
	return p.fill(dst, func() { p.arranged.Read(dst, p.start+offset-headerSize) })
}

// fill is Ledger.Fill for all the ledgers.
func (p *Payload) fill(dst []byte, read func()) error { return FillThrough(p.ledgers, dst, read) }

// FillThrough is Ledger.Fill for a source that is made from those of several.
func FillThrough(ledgers []*Ledger, dst []byte, read func()) error {
	if len(ledgers) == 1 {
		return ledgers[0].Fill(dst, read)
	}
	var inner error
	if err := ledgers[0].Fill(dst, func() { inner = FillThrough(ledgers[1:], dst, read) }); err != nil {
		return err
	}
	return inner
}
