package store

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
)

// Payload is a record's data in one view, translated on demand. Goroutines may share one.
//
// Reads are verified. The last byte is given only once the whole record is known
// to match its checksum, and after a mismatch every read fails. If the file
// changes, reads give the bytes that the record had, or fail.
type Payload struct{ data *payload.Payload }

// Payload returns the record's data in a view. All views share the work of verifying.
func (r *Record) Payload(view field.View) (*Payload, error) {
	l, err := r.Ledger()
	if err != nil {
		return nil, err
	}
	data, err := payload.New(l, view)
	if err != nil {
		return nil, err
	}
	return &Payload{data}, nil
}

// Size returns the payload's length in bytes.
func (p *Payload) Size() int64 { return p.data.Size() }

// ReadAt implements io.ReaderAt. Any offset and length will do.
func (p *Payload) ReadAt(dst []byte, offset int64) (int, error) { return p.data.ReadAt(dst, offset) }

// WriteTo streams the whole payload on all cores. If the checksum is wrong, it
// fails before it writes the last block.
func (p *Payload) WriteTo(w io.Writer) (written int64, err error) { return p.data.WriteTo(w) }

// Await waits for the verdict, as a read of the last byte does, but can be cancelled.
// What it has summed by then is kept. It returns nil at once if there is no checksum to test.
func (p *Payload) Await(ctx context.Context) error { return p.data.Await(ctx) }

// Prepare does the waiting that a read of a range would, so that it can be cancelled. A read
// waits for the verdict if it has the last byte, or if another program has changed the file.
func (p *Payload) Prepare(ctx context.Context, offset, length int64) error {
	return p.data.Prepare(ctx, offset, length)
}

// Err returns the error that every read now gives, or nil if there is none so far.
func (p *Payload) Err() error { return p.data.Err() }

// Stream reads a Payload for one reader. Once the reads turn out to be
// sequential, it translates ahead of them on another core, and lends the result without a copy.
type Stream struct{ stream *payload.Stream }

// NewStream returns a Stream, which must be closed.
func (p *Payload) NewStream() *Stream { return &Stream{p.data.NewStream()} }

// Lend returns up to len(spare) bytes from offset on, in one or more parts,
// with the same checks as ReadAt. They are valid until done is called, and may lie in spare.
func (s *Stream) Lend(spare []byte, offset int64) (parts [][]byte, done func(), err error) {
	return s.stream.Lend(spare, offset)
}

// Close gives up the blocks that were translated ahead.
func (s *Stream) Close() { s.stream.Close() }
