package payload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/system/fault"
)

// Options say how a Ledger verifies.
type Options struct {
	// Label begins each error: it names the file and the record.
	Label string
	// NoVerify leaves the verdict out. Bytes that change are still noticed.
	NoVerify bool
	// Afresh takes no other process's proof, though it saves its own.
	Afresh bool
	// CacheDir, if not empty, holds the proofs in place of the user's cache directory.
	CacheDir string
	// Verified, if not nil, is called when the record is found to match its checksum or claim.
	Verified func()
}

// A Ledger keeps the shares of one record's sections, and so its verdict. All
// views of the record, and any number of goroutines, may share one.
type Ledger struct {
	watch       *disk.Watch
	stored      format.Stored
	options     Options
	born        disk.State
	made        time.Time
	hasChecksum bool
	witness     *measure.Witness // nil unless a claim stands in for the checksum
	volumes     []*volume
	source      field.Source
	proofs      *proofs // nil if the record has none

	// There is a slot for each section of each volume, and then for each part of a claim.
	slots      []slot
	sections   int64
	latecomers atomic.Int64 // readers who joined after the verdict

	judging chan struct{} // held by the one waiter that works out the verdict
	settled atomic.Bool   // it is good, or not asked for
	fits    atomic.Bool   // likewise for the rest of fitsSingle
	failure atomic.Pointer[error]

	mu       sync.Mutex     // for the shares of slots, and what follows
	expected []format.Share // by slot, while a good verdict stands
	outcome  Outcome
	misled   bool // a proof proved wrong, so no other is taken
}

// NewLedger returns a Ledger that has seen nothing yet.
func NewLedger(watch *disk.Watch, record format.Record, options Options) (*Ledger, error) {
	l := &Ledger{watch: watch, options: options, made: time.Now(), misled: options.Afresh, judging: make(chan struct{}, 1)}
	err := watch.Access(func() (err error) {
		if l.stored, err = record.Stored(); err == nil {
			l.witness = measure.WitnessOf(record, l.stored)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	l.born, l.hasChecksum = watch.State(), !errors.Is(l.stored.Digest.Check(format.Share{}), format.ErrUnchecked)
	var storages []lattice.Storage
	for n, span := range l.stored.Parts {
		v := &volume{ledger: l, number: n, first: l.sections, span: span, storage: span.Storage(l.stored.SiteSize)}
		l.volumes, storages, l.sections = append(l.volumes, v), append(storages, v), v.end()
	}
	l.slots, l.source = make([]slot, l.sections+l.claimParts()), l.stored.Source(storages)
	l.settled.Store(options.NoVerify || !l.testable())
	l.fits.Store(options.NoVerify || !l.holdsDoubles())
	if l.isPending(fitsSingle) {
		l.proofs = proofsOf(l, record.Heading())
	}
	return l, nil
}

func (l *Ledger) storedSize() (size int64) {
	for _, span := range l.stored.Parts {
		size += span.Length
	}
	return size
}

func (l *Ledger) testable() bool { return l.hasChecksum || l.witness != nil }

// Source returns the record's sites. Read it only within Fill, and trust the result only after Await.
func (l *Ledger) Source() field.Source { return l.unpacked(l.source) }

func (l *Ledger) unpacked(source field.Source) field.Source {
	if l.stored.Unpack != nil {
		return l.stored.Unpack(source)
	}
	return source
}

// Packed is Source without format.Stored's Unpack: the sites as the file's own metadata describes them.
func (l *Ledger) Packed() field.Source { return l.source }

// Stored returns where the record's bytes lie.
func (l *Ledger) Stored() format.Stored { return l.stored }

// Small reports whether verifying the record afresh costs no more than one read.
func (l *Ledger) Small() bool { return l.sections <= 1 }

// Join reports whether a new reader may share this Ledger. After another program's change it needs
// its own, since the bytes may have been mended. If it comes after the verdict, it
// is like the reader of a proof: the disk may have decayed since, so it sums again what it uses.
func (l *Ledger) Join() bool {
	if l.settled.Load() {
		l.latecomers.Add(1)
	}
	now := l.watch.State()
	return now.Changes == l.born.Changes && (l.Err() == nil || now.Epoch == l.born.Epoch) && time.Since(l.made) < maxAge
}

// epoch rises whenever the sections have to be summed again.
func (l *Ledger) epoch() int64 { return l.watch.Epoch() + l.latecomers.Load() }

// Err returns why reads fail, if they do.
func (l *Ledger) Err() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	if !l.testable() && l.watch.State().Rewritten {
		return l.fail(fmt.Errorf("%w, and the record has no checksum to tell by: open or mount it again", errs.ErrChanged))
	}
	return nil
}

// fail makes every later read fail, with the first error that it was given.
func (l *Ledger) fail(err error) error {
	l.failure.CompareAndSwap(nil, new(fmt.Errorf("%s: %w", l.options.Label, err)))
	return *l.failure.Load()
}

// Fill runs read, which fills dst from the Source, so that dst holds the bytes
// that the verdict is about. It runs read again if the file changed meanwhile.
func (l *Ledger) Fill(dst []byte, read func()) error {
	var previous []byte
	for l.Err() == nil {
		before := l.watch.Epoch()
		if err := l.watch.Access(func() error { read(); return nil }); err != nil {
			return err
		}
		// A file that is being appended to never stands still. There two passes must agree.
		if l.watch.Epoch() == before || previous != nil && bytes.Equal(previous, dst) {
			break
		}
		previous = append([]byte{}, dst...)
	}
	return l.Err()
}

// enter notes the share that a slot gave in an epoch. It fails by fault.Raise.
func (l *Ledger) enter(n int64, share format.Share, epoch int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &l.slots[n]
	if s.isSummed() && s.share != share {
		fault.Raise(l.fail(fmt.Errorf("%w: its data is no longer what was read before", errs.ErrChanged)))
	}
	// Either the data has rotted or the proof is wrong. The next Await finds out which.
	if l.expected != nil && l.expected[n] != share {
		l.expected, l.misled = nil, true
		l.settled.Store(false)
	}
	s.share = share
	s.epoch.Store(max(epoch, s.epoch.Load()))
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
	return sum, l.Await(ctx)
}
