package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// StatsOptions say how to measure files.
type StatsOptions struct {
	Read store.Options
	// PerSlice keeps the norms of the time slices.
	PerSlice bool
}

// A Measurement is the Stats of one file's records.
type Measurement struct {
	Stats []physics.Stats
	// Notes tell of wrong claims, of warnings, and of records that have no numbers to measure.
	Notes []string
	// Errors say why a file or a record could not be measured.
	Errors []string

	damaged bool
}

// StatsSummary counts the files that [Measure] came upon.
type StatsSummary struct {
	Measured        int      // records
	Damaged, Failed int      // files
	Skipped         []string // the files in directories that are not lattice files
}

// Err returns nil if all went well. It wraps ErrDamaged if a file is damaged.
func (s StatsSummary) Err() error {
	switch {
	case s.Damaged > 0:
		return errs.Damagedf("%s", english.Plural(s.Damaged, "damaged file", ""))
	case s.Failed > 0:
		return fmt.Errorf("%s could not be measured", english.Plural(s.Failed, "file", ""))
	case s.Measured == 0:
		return errors.New("there is nothing to measure")
	}
	return nil
}

// Measure takes the Stats of files, and of all lattice files under directories, in natural order.
// It hands on each file's as they are done. It fails only if ctx is cancelled or hand fails.
func Measure(ctx context.Context, paths []string, options StatsOptions, hand func(Measurement) error) (StatsSummary, error) {
	var summary StatsSummary
	// A shell gives conf.* in the order of text.
	for _, entry := range Walk(OncePerSet(slices.SortedFunc(slices.Values(paths), compareNaturally))...) {
		if entry.Skipped {
			summary.Skipped = append(summary.Skipped, entry.Path)
			continue
		}
		m := measureFile(ctx, entry, options)
		if ctx.Err() != nil {
			return summary, ctx.Err()
		}
		summary.Measured += len(m.Stats)
		if m.damaged {
			summary.Damaged++
		} else if len(m.Errors) > 0 {
			summary.Failed++
		}
		if err := hand(m); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

func measureFile(ctx context.Context, entry Entry, options StatsOptions) (m Measurement) {
	file, err := entry.open(options.Read)
	if err != nil {
		m.fail(err)
		return m
	}
	defer file.Close()
	ctx, finish := report.Begin(ctx, file.Name(), file.PayloadSize())
	defer finish()
	m.Notes = notesOnReading(file)
	for n := 0; n < file.NumRecords() && ctx.Err() == nil; n++ {
		m.add(ctx, file.Record(n), options.PerSlice)
	}
	for _, damage := range file.Damage() {
		m.fail(damage)
	}
	return m
}

func (m *Measurement) add(ctx context.Context, r *store.Record, perSlice bool) {
	note := func(text string) { m.Notes = append(m.Notes, r.Label()+": "+text) }
	if r.Kind == field.Opaque {
		note("it is opaque, and is not measured: " + r.Reason)
		return
	}
	s, err := physics.Measure(ctx, r)
	if err != nil {
		m.fail(err)
		return
	}
	for _, text := range slices.Concat(s.Mismatches, s.Warnings) {
		note(text)
	}
	if !perSlice {
		s.SliceNorms = nil
	} else if s.SliceNorms == nil {
		note("it has no time slices, or more than the limit of 2^20")
	}
	m.Stats = append(m.Stats, s)
}

func (m *Measurement) fail(err error) {
	m.Errors, m.damaged = append(m.Errors, err.Error()), m.damaged || errors.Is(err, errs.ErrDamaged)
}
