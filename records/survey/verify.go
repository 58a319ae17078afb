package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// VerifyOptions say how to verify files.
type VerifyOptions struct {
	// Read opens each file. Its NoVerify is ignored.
	Read store.Options
	// Physics also measures each record. A wrong claim and a number that is not finite are then damage.
	Physics bool
}

// Status is the outcome of verifying a file or a record.
type Status string

// The outcomes. Only a record is ever StatusUnchecked: see [Finding.Unchecked].
const (
	StatusOK        Status = "ok"
	StatusUnchecked Status = "unchecked"
	StatusDamaged   Status = "damaged"
	StatusError     Status = "error" // it could not be read
)

// A Finding is what verifying one file showed.
type Finding struct {
	File    string          `json:"file"`
	Status  Status          `json:"status"`
	Errors  []string        `json:"errors"`
	Records []RecordFinding `json:"records"`
	Notes   []string        `json:"notes,omitempty"` // see [File.Notes]

	volumes []string
	broken  bool // bytes are wrong or missing, so a salvage may help
}

// A RecordFinding is what verifying one record showed.
type RecordFinding struct {
	Record   int            `json:"record"`
	Status   Status         `json:"status"`
	Reason   string         `json:"reason,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Stats    *physics.Stats `json:"stats,omitempty"` // with VerifyOptions.Physics
}

// Verified returns the number of records that passed.
func (f Finding) Verified() (count int) {
	for _, r := range f.Records {
		if r.Status == StatusOK {
			count++
		}
	}
	return count
}

// Unchecked reports whether nothing is wrong with the file, but not all of it could be tested.
func (f Finding) Unchecked() bool {
	return f.Status == StatusOK && (len(f.Records) == 0 || f.Verified() < len(f.Records))
}

// VerifySummary counts files. Each is counted once.
type VerifySummary struct {
	Verified, Unchecked, Damaged, Unreadable int
	Skipped                                  []string // the files in directories that are not lattice files

	salvageable bool
}

// Err returns nil if no file is damaged or unreadable, nor unchecked if strict.
// It wraps ErrDamaged if one is damaged.
func (s VerifySummary) Err(strict bool) error {
	switch {
	case s.salvageable:
		return errs.Damagedf("%s; `qiofs convert --salvage` saves the intact records", english.Plural(s.Damaged, "damaged file", ""))
	case s.Damaged > 0:
		return errs.Damagedf("%s", english.Plural(s.Damaged, "damaged file", ""))
	case s.Unreadable > 0:
		return fmt.Errorf("%s could not be verified", english.Plural(s.Unreadable, "file", ""))
	case s.Unchecked > 0 && strict:
		return fmt.Errorf("%s could not be checked in full", english.Plural(s.Unchecked, "file", ""))
	}
	return nil
}

func (s *VerifySummary) add(f Finding) {
	switch {
	case f.Status == StatusDamaged:
		s.Damaged, s.salvageable = s.Damaged+1, s.salvageable || f.broken
	case f.Status == StatusError:
		s.Unreadable++
	case f.Unchecked():
		s.Unchecked++
	default:
		s.Verified++
	}
}

// Verify tests files, and all lattice files under directories, in the order of [Walk].
// It hands on each Finding as it is made. It fails only if ctx is cancelled or hand
// fails: whether the files are sound is for [VerifySummary.Err] to say.
func Verify(ctx context.Context, paths []string, options VerifyOptions, hand func(Finding) error) (VerifySummary, error) {
	var summary VerifySummary
	var last Finding
	options.Read.NoVerify = false
	for _, entry := range Walk(paths...) {
		if entry.Skipped {
			summary.Skipped = append(summary.Skipped, entry.Path)
			continue
		}
		finding := verifyFile(ctx, entry, options, last)
		last = finding
		if ctx.Err() != nil {
			return summary, ctx.Err()
		}
		summary.add(finding)
		if err := hand(finding); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

// verifyFile repeats the last Finding if that is of the same set, since a shell's * names each of its volumes.
func verifyFile(ctx context.Context, entry Entry, options VerifyOptions, last Finding) Finding {
	f := Finding{File: entry.Path, Status: StatusOK, Errors: []string{}, Records: []RecordFinding{}}
	file, err := entry.open(options.Read)
	if err != nil {
		f.fail(err)
		return f
	}
	defer file.Close()
	f.volumes = file.Paths()
	if len(f.volumes) > 1 && slices.Equal(f.volumes, last.volumes) && slices.Contains(f.volumes, entry.Path) {
		last.File = entry.Path
		return last
	}
	ctx, finish := report.Begin(ctx, file.Name(), file.PayloadSize())
	defer finish()
	f.Notes = notesOnReading(file)
	for n := 0; n < file.NumRecords() && ctx.Err() == nil; n++ {
		result, err := examine(ctx, file.Record(n), options.Physics)
		if err != nil {
			result.Status, result.Reason = statusOf(err), err.Error()
			f.fail(err)
			f.broken = f.broken || errors.Is(err, errs.ErrChecksum)
		}
		f.Records = append(f.Records, result)
	}
	for _, damage := range file.Damage() {
		f.fail(damage)
		f.broken = true
	}
	return f
}

// notesOnReading adds to a file's notes what a reader of all its records has still not seen.
func notesOnReading(file *store.File) []string {
	notes := file.Notes()
	if file.Pending() {
		notes = append(notes, file.Name()+": it ends in an append that is not sealed, and that is left out")
	}
	if file.NumRecords() == 0 && len(notes) == 0 && len(file.Damage()) == 0 {
		notes = append(notes, file.Name()+": it has no records")
	}
	return notes
}

func statusOf(err error) Status {
	if errors.Is(err, errs.ErrDamaged) {
		return StatusDamaged
	}
	return StatusError
}

func (f *Finding) fail(err error) {
	f.Errors = append(f.Errors, err.Error())
	if f.Status != StatusDamaged {
		f.Status = statusOf(err)
	}
}
