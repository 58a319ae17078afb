package convert

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/payload"
	progress "github.com/qiofs/qiofs/records/report"
)

// A reading is one record on its way through a conversion.
type reading struct {
	label   string
	index   format.Index
	heading format.Heading
	ledger  *payload.Ledger
	claims  format.Claims
	kept    kept
	in      field.Source
	out     reshaped
	meter   *meter
	// measured is what was found of the links as they came in, if that was needed.
	measured *measure.Gauge
}

// begin opens a record, and tests the claims that its file makes about it.
func (c *conversion) begin(p pick) (*reading, error) {
	index, err := c.inputs.index(p.input)
	if err != nil {
		return nil, err
	}
	record := index.Record(p.record)
	r := &reading{label: label(index, p.record), index: index, heading: record.Heading()}
	if r.ledger, err = payload.NewLedger(index.Watch(), record, payload.Options{Label: r.label, NoVerify: c.NoVerify}); err != nil {
		return nil, err
	}
	err = index.Watch().Access(func() error {
		if claimant, claims := record.(format.Claimant); claims {
			r.claims = claimant.Claims()
		}
		r.kept = keptOf(index, p.record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	// The file's own metadata is kept, so the sites stay as that describes them.
	r.in = r.ledger.Packed()
	if r.out, err = c.reshape(r.in); err != nil {
		return nil, r.wrap(err)
	}
	r.in.Description = r.out.before
	_, isLinks := field.LinksOf(r.in.Description)
	measuresIn := r.out.named || isLinks && !c.NoVerify && len(r.claims.List) > 0
	r.meter = &meter{report: c.Progress, size: r.heading.Size(), passes: 1}
	if measuresIn {
		r.meter.passes++
	}
	if c.Flat != nil && (!measuresIn || !r.out.verbatim()) {
		r.meter.passes++
	}
	if measuresIn {
		err = c.testLinks(r)
	}
	return r, err
}

// wrap names the record in an error, unless its Ledger has done that.
func (r *reading) wrap(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), r.label) {
		return err
	}
	return fmt.Errorf("%s: %w", r.label, err)
}

// measure takes one pass over links, and then the verdict: numbers from damaged data mean nothing.
func (c *conversion) measure(r *reading, links field.Source) (*measure.Gauge, error) {
	g, err := measure.Links(progress.Counting(c.ctx, r.meter.pass(links.Size())), measure.Input{Source: links, Fill: r.ledger.Fill, GParity: r.claims.GParity})
	return &g, c.explain(r, err)
}

// explain returns the verdict on a record, or else err. Damage is the likelier
// cause of a number that overflows, or of a row that cannot be rebuilt.
func (c *conversion) explain(r *reading, err error) error {
	if err != nil && !errors.Is(err, errs.ErrInvalid) {
		return err
	}
	if verdict := r.ledger.Await(c.ctx, nil); verdict != nil {
		return verdict
	}
	return r.wrap(err)
}

// testLinks keeps a wrong claim from being replaced by a fresh one in silence.
func (c *conversion) testLinks(r *reading) (err error) {
	if r.measured, err = c.measure(r, r.in); err != nil {
		return err
	}
	if r.out.named && !(r.measured.Unitarity <= measure.UnitarityTolerance) {
		c.report.notef("%s: as a gauge field its links are not unitary (by %.2g): check --dims and --precision", r.label, r.measured.Unitarity)
	}
	judgement := measure.Judge(r.claims, *r.measured)
	mismatch := strings.Join(judgement.Reasons, "; ")
	switch {
	case mismatch == "" || c.NoVerify:
	case judgement.Standing == measure.Wrong && !r.heading.Checkable:
		return errs.Damagedf("%s: %s. To convert it as it is, add --no-verify", r.label, strings.TrimSuffix(mismatch, "."))
	default:
		c.report.notef("%s: %s", r.label, mismatch)
	}
	return nil
}

// tested reports whether anything vouches for the record's data.
func (r *reading) tested() bool {
	return r.heading.Checkable || len(r.claims.List) > 0 && r.measured != nil
}

// unchangedSince fails if another program touched the input.
func (r *reading) unchangedSince(before disk.State) error {
	watch := r.index.Watch()
	if err := watch.Check(); err != nil {
		return err
	}
	if watch.State().Changes != before.Changes {
		return fmt.Errorf("%s: %w: convert it again", r.label, errs.ErrChanged)
	}
	return nil
}

// A meter reports progress so that all the passes over a record add up to its size.
type meter struct {
	report func(bytes int64)
	size   int64
	passes int

	mu       sync.Mutex
	done     float64 // in passes
	reported int64
}

// pass returns the function to tell of the bytes of one pass, which has total of them.
func (m *meter) pass(total int64) func(bytes int64) {
	return func(bytes int64) { m.advance(float64(bytes) / float64(total)) }
}

// finish makes up for rounding, and for passes that were cut short.
func (m *meter) finish() { m.advance(float64(m.passes)) }

func (m *meter) advance(passes float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += passes
	now := min(m.size, int64(m.done/float64(m.passes)*float64(m.size)))
	if m.report != nil && now > m.reported {
		m.report(now - m.reported)
	}
	m.reported = now
}
