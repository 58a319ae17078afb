package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// A Reading is the stored records that one new record is made from. The new one counts
// only if the verdict on each of them is good, and their files stood still meanwhile.
type Reading struct {
	ctx      context.Context
	batch    *Batch
	verdicts []func(context.Context) error
	changes  map[*store.File]int64 // that each file had seen when it was first read
	notes    []string              // for the batch's Tally, once the record is written

	unspent    int64 // of the record's share of the progress
	finishPass func()
}

func (b *Batch) newReading(ctx context.Context, share int64) *Reading {
	return &Reading{ctx: ctx, batch: b, changes: map[*store.File]int64{}, unspent: share, finishPass: func() {}}
}

// Source returns the sites of one of the batch's Stored records.
func (r *Reading) Source(stored *store.Record) (_ field.Source, err error) {
	key, kept := recordKey{stored.File(), stored.Number}, r.batch.inputs.ledgers
	if kept[key] == nil {
		if kept[key], err = r.newLedger(stored); err != nil {
			return field.Source{}, err
		}
	}
	r.enter(stored, kept[key].Await)
	return kept[key].Source(), nil
}

// Metadata returns what goes with one of the batch's Stored records.
func (r *Reading) Metadata(stored *store.Record) (format.Metadata, error) {
	carried, err := stored.Carried()
	return carried.Metadata, err
}

// copy returns a stored record as it is, once the claims that its file makes have been tested.
func (r *Reading) copy(stored *store.Record) (Content, error) {
	ledger, err := r.newLedger(stored)
	if err != nil {
		return Content{}, err
	}
	carried, err := stored.Carried()
	claims, claimsErr := stored.Claims()
	if err = cmp.Or(err, claimsErr); err != nil {
		return Content{}, err
	}
	// Where the file's own metadata is kept, the sites stay as that describes them.
	c := Content{Source: ledger.Packed(), Metadata: carried.Metadata, gParity: claims.GParity, binary: carried.Binary}
	if r.batch.format.Writing.OneField {
		c.Source = ledger.Source()
	}
	if stored.HasChecksum && !r.batch.options.NoVerify {
		c.checksum = &stored.Checksum
	}
	_, isLinks := field.LinksOf(c.Description)
	if !isLinks || r.batch.options.NoVerify || len(claims.List) == 0 {
		r.enter(stored, ledger.Await)
		return c, nil
	}
	r.enter(stored, ledger.AwaitChecksum)
	err = r.testClaims(stored.Label(), &c, claims)
	return c, err
}

func (r *Reading) newLedger(stored *store.Record) (*payload.Ledger, error) {
	return payload.NewLedger(stored.File().Watch(), stored.Indexed(), payload.Options{
		Label: stored.Label(), NoVerify: r.batch.options.NoVerify, CacheDir: r.batch.inputs.reading.CacheDir,
		Afresh: true, // every byte is read anyway
	})
}

// enter makes the new record depend on a stored one: on its verdict, and on its file standing still.
func (r *Reading) enter(stored *store.Record, verdict func(context.Context) error) {
	r.verdicts = append(r.verdicts, verdict)
	if _, known := r.changes[stored.File()]; !known {
		r.changes[stored.File()] = stored.File().Changes()
	}
	if r.batch.options.NoVerify {
		r.note(fmt.Sprintf("%v: %%s went unverified, so the new file vouches for data that nothing has tested", advice.OptionNoVerify))
	} else if !stored.Checkable {
		if claims, _ := stored.Claims(); len(claims.List) == 0 { // a file that cannot be read fails its verdict
			r.note("%s had no checksum to verify")
		}
	}
}

// measureOnce takes one pass over links, and then the verdict: numbers from damaged data mean nothing.
func (r *Reading) measureOnce(c *Content) (measure.Gauge, error) {
	if c.measured != nil {
		return *c.measured, nil
	}
	g, err := measure.Links(r.Pass(c.Size()), measure.Input{Source: c.Source, GParity: c.gParity})
	if err != nil {
		return g, err
	}
	c.measured = &g
	return g, r.verdict()
}

func (r *Reading) verdict() error {
	for _, verdict := range r.verdicts {
		if err := verdict(report.Counting(r.ctx, nil)); err != nil {
			return err
		}
	}
	return nil
}

// confirm is the last look before the new record counts.
func (r *Reading) confirm() error {
	if err := r.verdict(); err != nil {
		return err
	}
	for file, before := range r.changes {
		if file.Changes() != before {
			return fmt.Errorf("%s: %w: convert it again", file.Name(), errs.ErrChanged)
		}
	}
	return nil
}

// restart forgets that the files have changed, for another pass over them.
func (r *Reading) restart() {
	for file := range r.changes {
		r.changes[file] = file.Changes()
	}
}

// explain returns the verdict, or else err. Damage is the likelier
// cause of a number that overflows, or of a row that cannot be rebuilt.
func (r *Reading) explain(err error) error {
	if err != nil && !errors.Is(err, errs.ErrInvalid) {
		return err
	}
	if verdict := r.verdict(); verdict != nil {
		return verdict
	}
	return err
}

// note takes a text for the batch's Tally.
func (r *Reading) note(text string) {
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// pass returns the context of a pass over total bytes, which counts as share of the record's progress.
func (r *Reading) pass(share, total int64) (ctx context.Context) {
	r.finishPass()
	r.unspent -= share
	ctx, r.finishPass = report.Share(r.ctx, share, total)
	return ctx
}

// Pass returns the context for a pass over total bytes that has to come before the record is written.
func (r *Reading) Pass(total int64) context.Context { return r.pass(r.unspent/2, total) }

func (r *Reading) lastPass(total int64) context.Context { return r.pass(r.unspent, total) }

// finish makes up for passes that were cut short.
func (r *Reading) finish() {
	r.finishPass()
	report.Advance(r.ctx, r.unspent)
}
