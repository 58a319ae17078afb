package store

import (
	"sync"

	"github.com/qiofs/qiofs/records/payload"
)

// ledgers is what a File remembers of its records' verification, so that readers share the work.
type ledgers struct {
	mu   sync.Mutex
	kept map[int]*payload.Ledger // by record; small ones are cheaper to make again

	changes  int64 // of the file, when verified was begun
	verified map[int]struct{}
}

// Ledger returns the Ledger that the record's readers share.
func (r *Record) Ledger() (*payload.Ledger, error) {
	if err := r.file.Watch().Check(); err != nil {
		return nil, err
	}
	if l := r.file.ledgers.current(r.Number); l != nil {
		return l, nil
	}
	return r.newLedger(r.file.options.NoVerify)
}

// newLedger starts the record's verification afresh. Later readers share the
// result, unless they are to verify otherwise.
func (r *Record) newLedger(noVerify bool) (*payload.Ledger, error) {
	all, changes := &r.file.ledgers, r.file.Changes()
	l, err := payload.NewLedger(r.file.Watch(), r.indexed, payload.Options{
		Label: r.Label(), NoVerify: noVerify, Verified: func() { all.noteVerified(r.Number, changes) },
	})
	if err == nil && !l.Small() && noVerify == r.file.options.NoVerify {
		all.keep(r.Number, l)
	}
	return l, err
}

func (all *ledgers) current(record int) *payload.Ledger {
	all.mu.Lock()
	defer all.mu.Unlock()
	if l := all.kept[record]; l != nil && l.Current() {
		return l
	}
	return nil
}

func (all *ledgers) keep(record int, l *payload.Ledger) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.kept == nil {
		all.kept = map[int]*payload.Ledger{}
	}
	all.kept[record] = l
}

func (all *ledgers) noteVerified(record int, changes int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.verified == nil || changes > all.changes {
		all.changes, all.verified = changes, map[int]struct{}{}
	}
	if changes == all.changes {
		all.verified[record] = struct{}{}
	}
}

func (all *ledgers) verifiedAt(changes int64) int {
	all.mu.Lock()
	defer all.mu.Unlock()
	if changes != all.changes {
		return 0
	}
	return len(all.verified)
}
