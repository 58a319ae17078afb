package payload

import (
	"context"
	"errors"

	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// An Outcome says what a good verdict rests on.
type Outcome struct {
	// By is "checksum", or the name of a claim. It is empty if the record counts as unchecked.
	By string
	// Excuse says why a claim could not be tested, if there is such a claim.
	Excuse string
}

// Await returns the verdict, and first reads what no reader has and no proof covers.
// It returns nil at once if there is nothing to test the record by. A call that
// is cancelled keeps the shares that it has taken.
func (l *Ledger) Await(ctx context.Context) error { return l.answer(ctx, isSound) }

func (l *Ledger) answer(ctx context.Context, q question) error {
	if !l.holdsDoubles() {
		q = isSound
	}
	for l.isPending(q) {
		select {
		case l.judging <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		err := l.judge(ctx, q)
		<-l.judging
		if err != nil {
			return err
		}
	}
	return l.Err()
}

func (l *Ledger) isPending(q question) bool {
	return (!l.settled.Load() || q == fitsSingle && !l.fits.Load()) && l.Err() == nil
}

// AwaitChecksum is Await for a caller that has measured the field, and tests its claims itself.
func (l *Ledger) AwaitChecksum(ctx context.Context) error {
	if !l.hasChecksum {
		return l.Err()
	}
	return l.Await(ctx)
}

// Outcome returns what the verdict rests on, once Await has returned nil.
func (l *Ledger) Outcome() Outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outcome
}

// ReadAll is Await that reads every section even if there is nothing to test it by, so that a failing disk shows.
func (l *Ledger) ReadAll(ctx context.Context) error {
	if err := l.Await(ctx); err != nil {
		return err
	}
	err := l.watch.Access(func() error {
		return parallel.Each(ctx, l.sections, func(n int64) error { return l.sumSection(ctx, n) })
	})
	if err != nil {
		return err
	}
	return l.Await(ctx)
}

// judge makes one attempt at the verdict. That is still pending if a proof has misled it.
func (l *Ledger) judge(ctx context.Context, q question) error {
	if !l.isPending(q) {
		return nil
	}
	t := newTrial(l, q)
	// If the file changed meanwhile, Access has the better explanation of an error.
	if err := l.watch.Access(func() error { return t.gather(ctx) }); err != nil {
		return err
	}
	shares := t.shares()
	outcome, err := l.test(shares)
	switch {
	case err != nil && !t.borrowed: // only the data itself can show damage
		l.proofs.discard()
		l.proofs.of(fitsSingle).discard()
		return l.fail(err)
	case err != nil || !l.settle(outcome, shares):
		l.mu.Lock()
		defer l.mu.Unlock()
		l.misled = true
		return nil
	}
	for answered := isSound; answered <= q && !t.hadProof; answered++ {
		l.proofs.of(answered).saveWhole(shares)
	}
	if q == fitsSingle {
		l.fits.Store(true)
	}
	return nil
}

// test compares the shares of all slots with what the file says.
func (l *Ledger) test(shares []format.Share) (Outcome, error) {
	if !l.testable() {
		return Outcome{}, nil
	}
	if l.witness == nil {
		var total format.Share
		for _, share := range shares {
			total = l.stored.Digest.Add(total, share)
		}
		return Outcome{By: "checksum"}, l.stored.Digest.Check(total)
	}
	err := l.witness.Judge(shares[l.sections:])
	if errors.Is(err, format.ErrUnchecked) {
		return Outcome{Excuse: err.Error()}, nil
	}
	return Outcome{By: l.witness.Name}, err
}

// settle gives a good verdict, unless what was read contradicts the shares that it would rest on.
func (l *Ledger) settle(outcome Outcome, shares []format.Share) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for n, share := range shares {
		if s := &l.slots[n]; s.isSummed() && s.share != share {
			return false
		}
	}
	if outcome.By != "" && l.options.Verified != nil {
		l.options.Verified()
	}
	l.outcome, l.expected = outcome, shares
	l.settled.Store(true)
	return true
}

// sumSection reads a section, unless it has a share.
func (l *Ledger) sumSection(ctx context.Context, n int64) error {
	if l.slots[n].isSummed() {
		return nil
	}
	v := l.volumeOf(n)
	defer report.Advance(ctx, v.lengthOf(n))
	return disk.Guard(func() error { v.sum(n); return nil })
}
