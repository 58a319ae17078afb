package payload

import (
	"context"
	"errors"
	"io"
)

// Stream reads a Payload for one reader, who is likely to go through it in order.
type Stream struct {
	payload *Payload
	shelved *shelved      // if not nil, it serves every read
	turn    chan struct{} // held by the one read that uses it
}

// NewStream returns a Stream, which must be closed.
func (p *Payload) NewStream() *Stream {
	return &Stream{payload: p, shelved: p.shelved(), turn: make(chan struct{}, 1)}
}

// Lend returns up to len(spare) bytes from offset on, with the same checks as ReadAt.
// They are valid until done is called, as it must be also after an error, and may lie in spare.
func (s *Stream) Lend(ctx context.Context, spare []byte, offset int64) (data []byte, done func(), err error) {
	length := min(int64(len(spare)), s.payload.size-offset)
	if s.shelved == nil || offset < 0 || length <= 0 { // nobody gives back a loan of nothing
		n, err := s.payload.ReadAt(spare, offset)
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return spare[:n], func() {}, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return s.shelved.borrow(ctx, spare[:length], offset)
	case <-ctx.Done():
		return nil, func() {}, context.Cause(ctx)
	}
}

// Close gives up what was transposed ahead.
func (s *Stream) Close() {
	if s.shelved != nil {
		s.turn <- struct{}{}
		defer func() { <-s.turn }()
		s.shelved.close()
	}
}
