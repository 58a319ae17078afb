package payload

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/room"
)

const (
	// An item of wideItem bytes or more is read quickly enough from memory, and needs no shelf.
	wideItem = 128
	// bandWidth is how many bytes of each site one pass must take to run at the speed of memory.
	bandWidth = 768
	// disorder is how far from their order the reads of one sequential reader may arrive.
	disorder = 4 * parallel.BlockSize
)

// A shelved payload is a transposed one for a reader that cannot take tiles in any order.
// If the file fits in memory, a few fields at a time are gathered there. If it does not,
// as many as the temporary space holds are, so that the disk is read once for all of them.
// Without a shelf the bytes are the same, and slower. One goroutine at a time may use it.
type shelved struct {
	*Payload
	inMemory bool // the stored record is
	shelf    shelf
	from, to int64          // the bytes of arranged that the shelf holds
	loans    sync.WaitGroup // that may point into it
	// missed counts the bytes that were read without the shelf. Transposing begins only
	// once they exceed patience, so that a reader who wants little does not wait for it.
	missed, patience int64
}

// shelved returns nil for a payload that is read well enough as it is.
func (p *Payload) shelved() *shelved {
	a := p.arranged
	if !p.isTransposed() || p.size <= disorder {
		return nil
	}
	s := &shelved{Payload: p, inMemory: p.staysInMemory(), patience: a.Stretch()}
	if s.inMemory && (a.Item() >= wideItem || 2*a.Stretch() > shelfMemory) {
		return nil
	}
	if s.inMemory {
		s.patience = max(s.patience, disorder)
	}
	return s
}

// staysInMemory reports whether crossing a node's sites again and again costs no reading.
func (p *Payload) staysInMemory() bool {
	for _, l := range p.ledgers {
		for _, part := range l.stored.Parts {
			if !part.IsMapped() {
				return false
			}
		}
	}
	return p.arranged.Fields()*p.arranged.Stretch() <= room.Memory()/2
}

// lend drafts some of the bytes from offset on, at most len(spare). They may lie in spare, and are valid until the next call.
func (s *shelved) lend(ctx context.Context, spare []byte, offset int64) (data []byte, err error) {
	if header := int64(len(s.header)); offset < header {
		return s.header[offset:min(header, offset+int64(len(spare)))], nil
	}
	at := s.start + offset - int64(len(s.header))
	for !s.holds(at) && err == nil {
		isNext := s.from < s.to && s.to <= at && at < s.to+disorder
		if !isNext && (s.missed+int64(len(spare)) <= s.patience || !s.openShelf()) {
			s.missed += int64(len(spare))
			return spare, s.draft(spare, offset)
		}
		err = s.restock(report.Counting(ctx, nil), at, isNext)
	}
	if err == nil {
		data, err = s.shelf.lend(spare[:min(int64(len(spare)), s.to-at)], at-s.from)
	}
	if errors.Is(err, errShelf) { // as when others have filled its disk
		s.close()
		s.patience = math.MaxInt64 // no further shelf is tried
		return spare, s.draft(spare, offset)
	}
	return data, err
}

func (s *shelved) holds(at int64) bool { return s.from <= at && at < s.to }

func (s *shelved) openShelf() bool {
	switch a := s.arranged; {
	case s.shelf != nil:
	case s.inMemory:
		s.shelf = newMemoryShelf(a.Stretch(), min(a.Fields(), bandWidth/a.Item()))
	default:
		s.shelf = newFileShelf(a.Stretch())
	}
	s.missed = 0
	return s.shelf != nil
}

// restock transposes the band that follows what the shelf holds, or else one that has the byte at.
func (s *shelved) restock(ctx context.Context, at int64, isNext bool) error {
	fields, stretch := s.arranged.Fields(), s.arranged.Stretch()
	first, most := at/stretch, s.shelf.size()/stretch
	switch {
	case isNext:
		first = s.to / stretch
	case most >= fields:
		first -= first % fields
	}
	b := band{first / fields, first % fields, min(most, fields-first%fields)}
	if size := b.fields * stretch; !isNext || s.to+size-s.from > s.shelf.size() {
		s.from, s.to = first*stretch, first*stretch
	}
	s.loans.Wait()
	if err := s.shelf.stock(ctx, s.Payload, b, s.to-s.from); err != nil {
		return err
	}
	s.to, s.missed = s.to+b.fields*stretch, 0
	return nil
}

func (s *shelved) close() {
	s.loans.Wait()
	if s.shelf != nil {
		s.shelf.close()
	}
	s.shelf, s.from, s.to = nil, 0, 0
}

// copy writes the whole payload. Each part waits for approve.
func (s *shelved) copy(ctx context.Context, w io.Writer, approve func(context.Context) error) error {
	defer s.close()
	spare := parallel.Buffer()
	defer parallel.Recycle(spare)
	w, ctx, s.missed = report.Writer(ctx, w), report.Counting(ctx, nil), s.patience
	for offset := int64(0); offset < s.size; {
		data, err := s.lend(ctx, spare[:min(parallel.BlockSize, s.size-offset)], offset)
		if err == nil {
			err = approve(ctx)
		}
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return err
		}
		offset += int64(len(data))
	}
	return nil
}

// borrow is Stream.Lend through the shelf, for a range that all exists.
func (s *shelved) borrow(ctx context.Context, spare []byte, offset int64) (_ []byte, done func(), err error) {
	for n := 0; n < len(spare); {
		data, err := s.lend(ctx, spare[n:], offset+int64(n))
		if err != nil {
			return nil, func() {}, err
		}
		if len(data) == len(spare) {
			spare = data
			break
		}
		n += copy(spare[n:], data)
	}
	if err := s.Await(ctx); err != nil {
		return nil, func() {}, err
	}
	s.loans.Add(1)
	return spare, sync.OnceFunc(s.loans.Done), nil
}
