package survey

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/chain"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A Tally sums up the files of a [Run]. Each is counted once, and so is a volume set.
type Tally struct {
	Verified, Unchecked, Damaged, Unreadable, Unfinished int
	// Skipped are the files in directories that are not lattice files.
	Skipped []string
	// Measured counts records.
	Measured int
	// Manifest has every file, if Options.Hash asked for it and all could be read.
	Manifest *Manifest
	// New are the files that Options.Against does not list.
	New []string

	task           Task
	share          Share
	salvageable    bool
	cause          error // of the first file that could not be read
	configurations []configuration
	places         map[string]chain.Place
}

func newTally(options Options) *Tally { return &Tally{task: options.Task, share: options.Share} }

// Files returns how many files there were in all.
func (t Tally) Files() int {
	return t.Verified + t.Unchecked + t.Damaged + t.Unreadable + t.Unfinished + len(t.Skipped)
}

// Err returns nil if no file is damaged, unreadable or unfinished, nor unchecked if strict.
// It wraps ErrDamaged if one is damaged.
func (t Tally) Err(strict bool) error {
	files := func(count int) string { return english.Plural(count, "file", "") }
	switch {
	case t.salvageable && t.task.verifies():
		return errs.Damagedf("%s; to save the intact records, %v", english.Plural(t.Damaged, "damaged file", ""), advice.Salvage)
	case t.Damaged > 0:
		return errs.Damagedf("%s", english.Plural(t.Damaged, "damaged file", ""))
	case t.Unreadable > 0:
		done := map[Task]string{List: "listed", Verify: "verified", VerifyPhysics: "verified", Measure: "measured"}[t.task]
		return caused{fmt.Sprintf("%s could not be %s", files(t.Unreadable), done), t.cause}
	case t.Unfinished > 0:
		return fmt.Errorf("a job has yet to finish %s", files(t.Unfinished))
	case t.Unchecked > 0 && strict:
		return fmt.Errorf("%s could not be checked in full", files(t.Unchecked))
	case t.task == Measure && t.Measured == 0 && !t.share.IsPart():
		return errors.New("there is nothing to measure")
	}
	return nil
}

// A caused error has the class of another, whose words the user has already seen.
type caused struct {
	text  string
	cause error
}

func (c caused) Error() string { return c.text }
func (c caused) Unwrap() error { return c.cause }

func (t *Tally) add(r Result) {
	switch {
	case r.Status == StatusDamaged:
		t.Damaged, t.salvageable = t.Damaged+1, t.salvageable || r.salvageable
	case r.Status == StatusError:
		if t.Unreadable++; t.cause == nil {
			t.cause = r.cause
		}
	case r.Status == StatusUnfinished:
		t.Unfinished++
	case r.Unchecked():
		t.Unchecked++
	default:
		t.Verified++
	}
	c := configuration{path: r.File}
	if r.Summary != nil {
		c.stated, c.extents = r.Summary.stated, r.Summary.Extents.String()
	}
	for _, record := range r.Records {
		if record.Stats == nil {
			continue
		}
		if t.Measured++; record.Stats.Gauge != nil && record.Stats.NotFinite == 0 {
			c.fields = append(c.fields, gaugeField{record.Record, record.Stats.Gauge})
		}
	}
	t.configurations = append(t.configurations, c)
}

// addOthers notes the name of a file that another process works on, since names are read together.
func (t *Tally) addOthers(item Item) {
	if item.isShown() {
		t.configurations = append(t.configurations, configuration{path: item.Path})
	}
}

func (t *Tally) skip(ctx context.Context, item Item) {
	switch {
	case item.kind == present:
		t.Skipped = append(t.Skipped, item.Path)
	case item.kind == auxiliary && t.task.verifies() && disk.IsPartial(filepath.Base(item.Path)):
		report.Notef(ctx, "%s: it is the partial file of a conversion or a write that was killed, or still runs; the next conversion to the same name removes it", item.Path)
	}
}
