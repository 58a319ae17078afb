package records

import (
	"context"
	"io"
	"iter"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// An Entry is something that [Walk] came upon. Unless it is skipped or has an error, it is a file to open.
type Entry = survey.Entry

// Walk puts the files under each directory or archive in its place, in
// natural order: conf.90 comes before conf.100. Other paths stay as they are.
func Walk(paths ...string) []Entry { return survey.Walk(paths...) }

// Directory is the names in a directory, sorted by what they are.
type Directory = survey.Directory

// Survey looks at the start of each file in one directory.
func Survey(dir string) (Directory, error) { return survey.Survey(dir, store.Options{}) }

// A Summary describes a file in one row, for a list of many.
type Summary = survey.Summary

// Summary sums up the file, and reads no payload.
func (f *File) Summary() (Summary, error) { return survey.Summarise(f.file) }

// A Listing describes a file and its records as a view shows them, as `qiofs ls` does.
type Listing struct {
	File *File
	Name string // what to call the file
	View View
	Job  *JobStatus // may be nil: see [PendingJob]
}

// RecordInfo is what a Listing says of one record.
type RecordInfo = survey.RecordInfo

func (l Listing) inner() survey.Listing {
	return survey.Listing{File: l.File.file, Name: l.Name, View: field.View(l.View), Job: l.Job}
}

// Records describes each record in turn. It stops after the first error.
func (l Listing) Records() iter.Seq2[RecordInfo, error] { return l.inner().Records() }

// WriteJSON writes info.json, a record at a time.
func (l Listing) WriteJSON(w io.Writer) error { return l.inner().WriteJSON(w) }

// VerifyOptions say how to verify files.
type VerifyOptions struct {
	// Read opens each file. Its NoVerify is ignored.
	Read Options
	// Physics also measures each record. A wrong claim and a number that is not finite are then damage.
	Physics  bool
	Progress FileProgress // may be nil
}

// A Finding is what verifying one file showed.
type Finding = survey.Result

// The outcomes of verifying a file or a record.
const (
	StatusOK          = survey.StatusOK
	StatusUnchecked   = survey.StatusUnchecked
	StatusDamaged     = survey.StatusDamaged
	StatusError       = survey.StatusError
	StatusUnsupported = survey.StatusUnsupported
	StatusUnfinished  = survey.StatusUnfinished
)

// VerifySummary counts files. Its Err says whether they are sound.
type VerifySummary = survey.Tally

// Verify tests files, and all lattice files under directories and archives, in the order of [Walk].
// It hands on each Finding as it is made. It fails only if ctx is cancelled or hand fails.
func Verify(ctx context.Context, paths []string, options VerifyOptions, hand func(Finding) error) (VerifySummary, error) {
	task := survey.Verify
	if options.Physics {
		task = survey.VerifyPhysics
	}
	tally, err := survey.Run(options.Progress.in(ctx), paths, survey.Options{Task: task, Read: store.Options(options.Read)}, hand)
	return *tally, err
}

// StatsOptions say how to measure files.
type StatsOptions struct {
	Read Options
	// PerSlice keeps the norms of the time slices.
	PerSlice bool
	Progress FileProgress // may be nil
}

// A Measurement is the Stats of one file's records.
type Measurement struct {
	Stats []Stats
	// Notes tell of wrong claims, of warnings, and of records that have no numbers to measure.
	Notes []string
	// Errors say why a file or a record could not be measured.
	Errors []string
}

// StatsSummary counts the files that [Measure] came upon.
type StatsSummary struct {
	Measured        int      // records
	Damaged, Failed int      // files
	Skipped         []string // the files in directories that are not lattice files

	err error
}

// Err returns nil if all went well. It wraps [ErrDamaged] if a file is damaged.
func (s StatsSummary) Err() error { return s.err }

// Measure takes the Stats of files, and of all lattice files under directories and archives, in natural order.
// It hands on each file's as they are done. It fails only if ctx is cancelled or hand fails.
func Measure(ctx context.Context, paths []string, options StatsOptions, hand func(Measurement) error) (StatsSummary, error) {
	how := survey.Options{Task: survey.Measure, Read: store.Options(options.Read), PerSlice: options.PerSlice}
	t, err := survey.Run(options.Progress.in(ctx), paths, how, func(r survey.Result) error { return hand(Measurement{r.Stats(), r.Notes, r.Errors}) })
	return StatsSummary{t.Measured, t.Damaged, t.Unreadable, t.Skipped, t.Err(false)}, err
}
