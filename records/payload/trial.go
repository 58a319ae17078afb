package payload

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// A record has about this many stripes. With more, processes would repeat less
// of each other's work, but make more files.
const (
	wantedStripes        = 64
	minStripe, maxStripe = 8, 512 // sections
)

// A trial gathers a share for each slot of a Ledger, from proofs where it can and else from the record.
type trial struct {
	ledger   *Ledger
	question question
	proofs   *proofs // nil if all is to come from the record
	// A stripe is so many units, which are the sections or else the parts of the claim.
	units, stripe int64

	mu       sync.Mutex
	taken    []format.Share // from proofs, by slot
	isTaken  []bool
	borrowed bool // something came from a proof
	hadProof bool // all did
}

func newTrial(l *Ledger, q question) *trial {
	t := &trial{
		ledger: l, question: q, units: l.sections, stripe: min(max(l.sections/wantedStripes, minStripe), maxStripe),
		taken: make([]format.Share, len(l.slots)), isTaken: make([]bool, len(l.slots)),
	}
	if l.witness != nil {
		t.units, t.stripe = l.claimParts(), max(1, t.stripe*l.claimParts()/max(1, l.sections))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for n := range l.slots { // after a draft there is no work left to save
		if !l.misled && (q == fitsSingle || !l.slots[n].isSummed()) {
			t.proofs = l.proofs.of(q)
		}
	}
	return t
}

func (t *trial) gather(ctx context.Context) (err error) {
	switch {
	case t.takeWhole():
	case t.proofs.prepareStripes():
		err = t.gatherStripes(ctx)
	default:
		err = parallel.Each(ctx, t.units, func(unit int64) error { return t.examine(ctx, unit, nil) })
	}
	// A claim may ignore some sections, and a proof may lack anything.
	l, ctx := t.ledger, report.Counting(ctx, nil)
	for n := int64(len(l.slots)) - 1; n >= 0 && err == nil; n-- {
		switch {
		case t.isTaken[n] || l.slots[n].isSummed():
		case n < l.sections:
			err = l.sumSection(ctx, n)
		default:
			err = l.measurePart(ctx, n-l.sections, nil)
		}
	}
	return err
}

// gatherStripes first examines the stripes that no other process has begun. Then it
// takes the others, and examines those that are still not there, as their process
// may be slow or dead. It does so in an order of its own, to meet few others at it.
func (t *trial) gatherStripes(ctx context.Context) error {
	count := (t.units + t.stripe - 1) / t.stripe
	isOwn := make([]bool, count)
	err := parallel.Each(ctx, count, func(n int64) error {
		if !t.proofs.beginStripe(n) {
			return nil
		}
		isOwn[n] = true
		return t.publish(ctx, n)
	})
	if err != nil || !slices.Contains(isOwn, false) {
		return err
	}
	order := rand.Perm(int(count))
	return parallel.Each(ctx, count, func(i int64) error {
		// Whoever saves the whole proof removes the stripes.
		if n := int64(order[i]); !isOwn[n] && !t.take(t.proofs.stripe(n)) && !t.takeWhole() {
			return t.publish(ctx, n)
		}
		return nil
	})
}

func (t *trial) takeWhole() bool {
	t.mu.Lock()
	hadProof := t.hadProof
	t.mu.Unlock()
	if hadProof || !t.take(t.proofs.whole()) {
		return hadProof
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hadProof = true
	return true
}

// take adds evidence from the cache. It reports false if there is none, or it cannot be of this record.
func (t *trial) take(e evidence) bool {
	if e == nil || slices.ContainsFunc(e, func(e entry) bool { return e.slot < 0 || e.slot >= int64(len(t.taken)) }) {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, entry := range e {
		t.taken[entry.slot], t.isTaken[entry.slot] = entry.share, true
	}
	t.borrowed = true
	return true
}

// publish examines a stripe, and saves what it found for other processes.
func (t *trial) publish(ctx context.Context, stripe int64) error {
	l := t.ledger
	used := make([]bool, len(l.slots))
	for unit := stripe * t.stripe; unit < min((stripe+1)*t.stripe, t.units); unit++ {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := t.examine(ctx, unit, used); err != nil {
			return err
		}
	}
	var e evidence
	l.mu.Lock()
	for n, isUsed := range used {
		if isUsed {
			e = append(e, entry{int64(n), l.slots[n].share})
		}
	}
	l.mu.Unlock()
	t.proofs.saveStripe(stripe, e)
	return nil
}

// examine reads a unit, and marks the slots that this fills in used, which may be nil.
func (t *trial) examine(ctx context.Context, unit int64, used []bool) (err error) {
	l := t.ledger
	if l.witness != nil {
		err = l.measurePart(ctx, unit, used)
	} else if err = l.sumSection(ctx, unit); used != nil {
		used[unit] = true
	}
	if err != nil || t.question != fitsSingle {
		return err
	}
	return disk.Guard(func() error { return l.testFit(unit*l.sections/t.units, (unit+1)*l.sections/t.units) })
}

// shares returns one for each slot: a proof's, or else the Ledger's own.
func (t *trial) shares() []format.Share {
	l := t.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	for n, isTaken := range t.isTaken {
		if !isTaken {
			t.taken[n] = l.slots[n].share
		}
	}
	return t.taken
}
