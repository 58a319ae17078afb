package survey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// examine does the task on one file. Its notes go to ctx.
func (o Options) examine(ctx context.Context, item Item) Result {
	r := newResult(item.Path)
	if item.Err == nil {
		r.Job = JobAt(ctx, item.Path)
	}
	file, err := item.Open(ctx)
	switch {
	case err == nil:
		o.examineOpen(ctx, item, file, &r)
		file.Close()
	case r.Job != nil && errors.Is(err, fs.ErrNotExist): // a new volume set appears only at the seal
	case errors.Is(err, errs.ErrUnsupported) && item.Path != item.Root:
		r.Status, r.Errors = StatusUnsupported, []string{err.Error()}
	default:
		r.fail(err)
	}
	if r.Job != nil && o.Task.verifies() {
		if r.Errors = append(r.Errors, fmt.Sprintf("%s: %s", item.Path, r.Job)); r.Status == StatusOK {
			r.Status = StatusUnfinished
		}
	} else if r.Job != nil && o.Task == Measure {
		report.Notef(ctx, "%s: %s", item.Path, r.Job)
	}
	return r
}

// JobAt returns the job that is writing to a file, or nil. What keeps it from knowing is only a note.
func JobAt(ctx context.Context, path string) *ingest.JobStatus {
	if !isOnDisk(path) {
		return nil
	}
	job, err := ingest.PendingJob(path)
	if err != nil {
		report.Note(ctx, err.Error())
	}
	return job
}

func (o Options) examineOpen(ctx context.Context, item Item, file *store.File, r *Result) {
	report.Note(ctx, file.Notes()...)
	if summary, err := summarise(item.names, file); err != nil {
		r.fail(err)
	} else {
		r.Summary = &summary
	}
	if o.Task != List {
		noteWhatIsLeftOut(ctx, file)
		for n := 0; n < file.NumRecords() && ctx.Err() == nil; n++ {
			r.add(o.examineRecord(ctx, file.Record(n)))
		}
	}
	if o.PerSlice {
		r.joinColumns(file)
	}
	for _, damage := range file.Damage() {
		r.fail(damage)
		r.salvageable = true
	}
	if o.Task.verifies() && r.Status == StatusOK {
		if document, err := physics.CheckQCDml(ctx, file); err != nil {
			r.fail(err)
		} else {
			r.Document = document
		}
	}
}

func (r *Result) add(record RecordResult, err error) {
	if err != nil {
		record.Status, record.Reason = statusOf(err), err.Error()
		r.fail(err)
		r.salvageable = r.salvageable || errors.Is(err, errs.ErrChecksum)
	}
	r.Records = append(r.Records, record)
}

// joinColumns leaves a propagator one curve, in the place of one for each of its records.
func (r *Result) joinColumns(file *store.File) {
	joined := physics.JoinColumns(file, r.Stats())
	for n := range r.Records {
		r.Records[n].Stats = nil
	}
	for n := range joined {
		r.Records[joined[n].Record].Stats = &joined[n]
	}
}

// noteWhatIsLeftOut tells what a reader of all a file's records has still not seen.
func noteWhatIsLeftOut(ctx context.Context, file *store.File) {
	if file.Pending() {
		report.Notef(ctx, "%s: it ends in an append that is not sealed, and that is left out", file.Name())
	} else if file.NumRecords() == 0 && len(file.Notes()) == 0 && len(file.Damage()) == 0 {
		report.Notef(ctx, "%s: it has no records", file.Name())
	}
}

// examineRecord makes one pass over a record's bytes.
func (o Options) examineRecord(ctx context.Context, r *store.Record) (RecordResult, error) {
	result := RecordResult{Record: r.Number, Status: StatusOK}
	if r.Kind == field.Opaque {
		if o.Task == Measure {
			report.Notef(ctx, "%s: it is opaque, and is not measured: %s", r.Label(), r.Reason)
		}
		result.Status, result.Reason = StatusUnchecked, "it is opaque: "+r.Reason
		return result, nil
	}
	if o.Task == Verify {
		outcome, err := r.Verdict(ctx)
		result.restOn(outcome.By, outcome.Excuse)
		return result, err
	}
	s, err := physics.Measure(ctx, r)
	if err != nil {
		return result, err
	}
	result.Stats, result.Warnings = &s, s.Warnings
	if !o.PerSlice {
		s.SliceNorms = nil
	} else if s.SliceNorms == nil {
		report.Notef(ctx, "%s: it has no time slices, or more than the limit of 2^20", r.Label())
	}
	if o.Task == Measure {
		for _, text := range slices.Concat(s.Mismatches, s.Warnings) {
			report.Notef(ctx, "%s: %s", r.Label(), text)
		}
		return result, nil
	}
	switch {
	case r.Checkable && s.Untested == "":
	case s.Untested == "" && s.ClaimedPlaquette != nil:
		result.restOn("plaquette", "")
	case s.Untested == "" && s.ClaimedLinkTrace != nil:
		result.restOn("link trace", "")
	case s.Gauge == nil: // it may have a norm to be tested by
		outcome, err := r.Verdict(ctx)
		if result.restOn(outcome.By, outcome.Excuse); err != nil {
			return result, err
		}
	default:
		result.restOn("", s.Untested)
		result.Warnings = slices.DeleteFunc(slices.Clone(s.Warnings), func(text string) bool { return text == s.Untested })
	}
	return result, physics.DamageIn(r, s)
}

// restOn says what a record that passed was tested by, or why it was not.
func (r *RecordResult) restOn(by, excuse string) {
	switch {
	case by == "" && excuse != "":
		r.Status, r.Reason = StatusUnchecked, excuse
	case by == "":
		r.Status, r.Reason = StatusUnchecked, "no checksum is stored"
	case by != "checksum":
		r.Reason = fmt.Sprintf("verified by its %s, as it has no checksum", by)
	}
}
