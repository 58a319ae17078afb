package store

import (
	"sync"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
)

// ledgers is what a File remembers of its records' verdicts, so that readers share the work.
type ledgers struct {
	making sync.Mutex              // so that readers who come together get one Ledger
	kept   map[int]*payload.Ledger // by record; small ones are cheaper to make again

	mu       sync.Mutex
	changes  int64 // of the file, when verified was begun
	verified map[int]struct{}
}

// Ledger returns the Ledger that the record's readers share.
func (r *Record) Ledger() (*payload.Ledger, error) { return r.ledger(false) }

// ledger with afresh starts the record's verification anew, whatever the options say.
// Later readers share the result, unless they are not to verify.
func (r *Record) ledger(afresh bool) (*payload.Ledger, error) {
	f, all := r.file, &r.file.ledgers
	if err := f.Watch().Check(); err != nil {
		return nil, err
	}
	all.making.Lock()
	defer all.making.Unlock()
	if l := all.kept[r.Number]; l != nil && !afresh && l.Join() {
		return l, nil
	}
	changes := f.Watch().State().Changes
	l, err := payload.NewLedger(f.Watch(), r.indexed, payload.Options{
		Label: r.Label(), NoVerify: f.options.NoVerify && !afresh, Afresh: afresh, CacheDir: f.options.CacheDir,
		Verified: func() { all.noteVerified(r.Number, changes) },
	})
	if err != nil || l.Small() || afresh && f.options.NoVerify {
		return l, err
	}
	if all.kept == nil {
		all.kept = map[int]*payload.Ledger{}
	}
	all.kept[r.Number] = l
	return l, nil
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

// Verified returns how many records have been found to match their checksums or claims, since the file last changed.
func (f *File) Verified() int {
	all, changes := &f.ledgers, f.Changes()
	all.mu.Lock()
	defer all.mu.Unlock()
	if changes != all.changes {
		return 0
	}
	return len(all.verified)
}

// Payload returns the record's data in a view. It reads none of it, and all views share one verdict.
func (r *Record) Payload(view field.View) (*payload.Payload, error) {
	l, err := r.Ledger()
	if err != nil {
		return nil, err
	}
	p, err := payload.New(l.Source(), view, l)
	if err != nil {
		return nil, r.Wrap(err)
	}
	return p, nil
}
