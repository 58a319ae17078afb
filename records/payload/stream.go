package payload

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/records/internal/parallel"
)

const (
	// lookahead is the blocks that a Stream translates beyond the one being read.
	lookahead = 3
	// maxLookahead bounds the blocks of all streams together.
	maxLookahead = 48
)

var lookaheadSlots = make(chan struct{}, maxLookahead)

// Stream reads a Payload for one reader. Once the reads turn out to be
// sequential, it translates ahead of them on another core, and lends the result
// without a copy.
type Stream struct {
	payload *Payload
	shelved *shelved      // if not nil, it serves every read
	turn    chan struct{} // held by the one read that uses it

	mu      sync.Mutex
	next    int64    // where a sequential read would start; -1 before the first
	window  []*block // consecutive blocks
	working bool
}

type block struct {
	number  int64
	data    *[parallel.BlockSize]byte
	fill    sync.Once
	ready   atomic.Bool
	err     error
	claimed bool // someone is filling it
	users   int
}

// NewStream returns a Stream, which must be closed.
func (p *Payload) NewStream() *Stream {
	return &Stream{payload: p, shelved: p.shelved(), turn: make(chan struct{}, 1), next: -1}
}

// Lend returns up to len(spare) bytes from offset on, in one or more parts,
// with the same checks as ReadAt. They are valid until done is called, and may lie in spare.
func (s *Stream) Lend(ctx context.Context, spare []byte, offset int64) (parts [][]byte, done func(), err error) {
	p := s.payload
	length := max(0, min(int64(len(spare)), p.size-offset))
	if s.shelved != nil && offset >= 0 && length > 0 { // nobody gives back a loan of nothing
		return s.lendShelved(ctx, spare[:length], offset)
	}
	blocks := s.borrow(offset, length)
	if blocks == nil {
		_, err := p.ReadAt(spare[:length], offset)
		return [][]byte{spare[:length]}, func() {}, err
	}
	done = func() { s.giveBack(blocks) }
	for _, b := range blocks {
		err = s.filled(b)
		if err != nil {
			break
		}
		start := b.number * parallel.BlockSize
		parts = append(parts, b.data[max(offset-start, 0):min(offset+length-start, parallel.BlockSize)])
	}
	if err != nil {
		done()
		return nil, func() {}, err
	}
	return parts, done, nil
}

func (s *Stream) lendShelved(ctx context.Context, spare []byte, offset int64) (parts [][]byte, done func(), err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		data, done, err := s.shelved.borrow(ctx, spare, offset)
		return [][]byte{data}, done, err
	case <-ctx.Done():
		return nil, func() {}, context.Cause(ctx)
	}
}

// borrow returns the blocks of a range, or nil if it is better read directly.
func (s *Stream) borrow(offset, length int64) []*block {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, last := offset/parallel.BlockSize, (offset+length-1)/parallel.BlockSize
	inWindow := len(s.window) > 0 && s.window[0].number <= first && first <= s.window[len(s.window)-1].number
	sequential := offset == s.next || inWindow
	s.next = offset + length
	for len(s.window) > 0 && (!inWindow || s.window[0].number < first) {
		s.drop(s.window[0])
		s.window = s.window[1:]
	}
	if !sequential || length == 0 || offset < 0 {
		return nil
	}
	s.extend(first, min(last+lookahead, parallel.BlockCount(s.payload.size)-1))
	if int64(len(s.window)) <= last-first {
		return nil
	}
	blocks := slices.Clone(s.window[:last-first+1])
	mustWait := slices.ContainsFunc(blocks, func(b *block) bool { return b.claimed && !b.ready.Load() })
	for _, b := range blocks {
		b.users++
		b.claimed = true
	}
	if !s.working && !s.window[len(s.window)-1].claimed {
		s.working = true
		go s.work()
	}
	if mustWait { // translating is the slower half, so this core joins in
		s.fillNext()
	}
	return blocks
}

// extend grows the window up to the block last, as far as memory allows.
func (s *Stream) extend(first, last int64) {
	for n := first + int64(len(s.window)); n <= last; n++ {
		select {
		case lookaheadSlots <- struct{}{}:
			s.window = append(s.window, &block{number: n, data: parallel.Buffer(), users: 1})
		default:
			return
		}
	}
}

func (s *Stream) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.working {
		s.working = s.fillNext()
	}
}

// fillNext fills the first unclaimed block, if there is one, and drops the lock meanwhile.
func (s *Stream) fillNext() bool {
	i := slices.IndexFunc(s.window, func(b *block) bool { return !b.claimed })
	if i < 0 {
		return false
	}
	b := s.window[i]
	b.users++
	b.claimed = true
	s.mu.Unlock()
	_ = s.filled(b) // the block keeps the error for its reader
	s.mu.Lock()
	s.drop(b)
	return true
}

func (s *Stream) filled(b *block) error {
	b.fill.Do(func() {
		b.err = s.payload.read(context.Background(), b.data[:parallel.BlockLength(b.number, s.payload.size)], b.number*parallel.BlockSize)
		b.ready.Store(true)
	})
	return b.err
}

func (s *Stream) giveBack(blocks []*block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range blocks {
		s.drop(b)
	}
}

func (s *Stream) drop(b *block) {
	b.users--
	if b.users == 0 {
		parallel.Recycle(b.data)
		<-lookaheadSlots
	}
}

// Close gives up the blocks that were translated ahead.
func (s *Stream) Close() {
	s.borrow(-parallel.BlockSize, 0)
	if s.shelved != nil {
		s.turn <- struct{}{}
		s.shelved.close()
		<-s.turn
	}
}
