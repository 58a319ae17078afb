package payload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/system/fault"
)

// Options say how a Ledger verifies.
type Options struct {
	// Label begins each error: it names the file and the record.
	Label string
	// NoVerify leaves the stored checksum out. Bytes that change are still noticed.
	NoVerify bool
	// Verified, if not nil, is called at a good verdict.
	Verified func()
}

// A Ledger keeps the shares of one record's sections, and so its verdict. All
// views of the record, and any number of goroutines, may share one.
type Ledger struct {
	watch     *disk.Watch
	stored    format.Stored
	options   Options
	born      disk.State
	unchecked bool // the file has no checksum for the record
	parts     []*part
	source    field.Source
	summing   chan struct{} // held by the one waiter that sums what is left

	failure atomic.Pointer[error]
	unseen  atomic.Int64 // sections with no share yet

	mu    sync.Mutex
	total format.Share
}

// NewLedger returns a Ledger that has seen nothing yet.
func NewLedger(watch *disk.Watch, record format.Record, options Options) (*Ledger, error) {
	l := &Ledger{watch: watch, options: options, summing: make(chan struct{}, 1)}
	if err := watch.Access(func() (err error) { l.stored, err = record.Stored(); return err }); err != nil {
		return nil, err
	}
	l.born, l.unchecked = watch.State(), errors.Is(l.stored.Digest.Check(format.Share{}), format.ErrUnchecked)
	storages := make([]lattice.Storage, len(l.stored.Parts))
	for n, span := range l.stored.Parts {
		p := newPart(l, n, span)
		l.parts, storages[n] = append(l.parts, p), p
		l.unseen.Add(int64(len(p.sections)))
	}
	l.source = l.stored.Source(storages)
	return l, nil
}

// Source returns the record's sites. Read it only within Fill, and trust the result only after Await.
func (l *Ledger) Source() field.Source {
	if l.stored.Unpack != nil {
		return l.stored.Unpack(l.source)
	}
	return l.source
}

// Packed is Source without format.Stored's Unpack: the sites as the file's own metadata describes them.
func (l *Ledger) Packed() field.Source { return l.source }

// Stored returns where the record's bytes lie.
func (l *Ledger) Stored() format.Stored { return l.stored }

// Small reports whether verifying the record afresh costs no more than one read.
func (l *Ledger) Small() bool { return len(l.parts) == 1 && len(l.parts[0].sections) <= 1 }

// Current reports whether a new reader should share this Ledger. After another
// program's change it needs its own, since the bytes may have been mended.
func (l *Ledger) Current() bool {
	now := l.watch.State()
	return now.Changes == l.born.Changes && (l.Err() == nil || now.Epoch == l.born.Epoch)
}

// Err returns why reads fail, if they do.
func (l *Ledger) Err() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *Ledger) fail(err error) error {
	l.failure.CompareAndSwap(nil, new(fmt.Errorf("%s: %w", l.options.Label, err)))
	return l.Err()
}

// Fill runs read, which fills dst from the Source, so that dst holds the record's
// own bytes. It runs read again if the file changed meanwhile.
func (l *Ledger) Fill(dst []byte, read func()) error {
	var previous []byte
	for {
		before := l.watch.State()
		if err := l.admit(context.Background(), before); err != nil {
			return err
		}
		if err := l.watch.Access(func() error { read(); return nil }); err != nil {
			return err
		}
		// A file that is being appended to never stands still. There two passes must agree.
		after := l.watch.State()
		if after.Epoch == before.Epoch || previous != nil && bytes.Equal(previous, dst) {
			return l.admit(context.Background(), after)
		}
		previous = append([]byte{}, dst...)
	}
}

// admit lets a read go on. After another program's change, sections that were
// never summed may hold anything, and only the verdict can vouch for them.
func (l *Ledger) admit(ctx context.Context, state disk.State) error {
	switch {
	case l.unchecked && state.Rewritten:
		return l.fail(fmt.Errorf("%w, and the record has no checksum to tell by: open or mount it again", errs.ErrChanged))
	case state.Changes != l.born.Changes:
		return l.Await(ctx, nil)
	default:
		return l.Err()
	}
}

// Await returns the verdict, and first sums what no read has. It returns nil at
// once if there is no checksum to test. Progress may be nil.
func (l *Ledger) Await(ctx context.Context, progress func(bytes int64)) error {
	if l.unchecked || l.options.NoVerify {
		return l.Err()
	}
	_, err := l.Total(ctx, progress)
	return err
}

// Total is Await that sums every section even so, and returns the sum of their shares.
func (l *Ledger) Total(ctx context.Context, progress func(bytes int64)) (format.Share, error) {
	var err error
	if l.unseen.Load() > 0 && l.Err() == nil {
		err = l.sumRest(ctx, progress)
	}
	if err == nil && l.unchecked {
		err = l.admit(ctx, l.watch.State())
	}
	if l.Err() != nil {
		err = l.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total, err
}

func (l *Ledger) sumRest(ctx context.Context, progress func(int64)) error {
	select {
	case l.summing <- struct{}{}:
		defer func() { <-l.summing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := l.watch.Hold(); err != nil {
		return err
	}
	defer l.watch.Release()
	var reporting sync.Mutex
	var err error
	for _, p := range l.parts {
		err = parallel.Each(ctx, int64(len(p.sections)), func(n int64) error {
			if p.sections[n].epoch.Load() != 0 {
				return nil
			}
			err := disk.Guard(func() error { p.sum(n); return nil })
			if progress != nil {
				reporting.Lock()
				defer reporting.Unlock()
				progress(p.sectionLength(n))
			}
			return err
		})
		if err != nil {
			break
		}
	}
	// If the file changed, that is the better explanation.
	return l.watch.Access(func() error { return err })
}

// enter notes a section's share, and gives the verdict if it was the last. It needs a guard.
func (l *Ledger) enter(s *section, share format.Share, epoch int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.epoch.Load() != 0 {
		if s.share != share {
			fault.Raise(l.fail(fmt.Errorf("%w: its data is no longer what was read before", errs.ErrChanged)))
		}
		s.epoch.Store(max(epoch, s.epoch.Load()))
		return
	}
	s.share, l.total = share, l.stored.Digest.Add(l.total, share)
	// The verdict comes first, so that whoever sees no unseen section sees the verdict too.
	if l.unseen.Load() == 1 {
		l.judge()
	}
	l.unseen.Add(-1)
	s.epoch.Store(epoch)
}

func (l *Ledger) judge() {
	if l.unchecked || l.options.NoVerify {
		return
	}
	if err := l.stored.Digest.Check(l.total); err != nil {
		_ = l.fail(err) // every reader asks Err
	} else if l.options.Verified != nil {
		l.options.Verified()
	}
}
