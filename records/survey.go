package records

import (
	"context"
	"io"
	"iter"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/survey"
)

// An Entry is something that [Walk] came upon. Unless it is skipped or has an error, it is a file to open.
type Entry = survey.Entry

// Walk puts the files under each directory in the place of that directory, in
// natural order: conf.90 comes before conf.100. Other paths stay as they are.
func Walk(paths ...string) []Entry { return survey.Walk(paths...) }

// Directory is the names in a directory, sorted by what they are.
type Directory = survey.Directory

// Survey looks at the start of each file in one directory.
func Survey(dir string) (Directory, error) { return survey.Survey(dir) }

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
type Finding = survey.Finding

// The outcomes of verifying a file or a record.
const (
	StatusOK        = survey.StatusOK
	StatusUnchecked = survey.StatusUnchecked
	StatusDamaged   = survey.StatusDamaged
	StatusError     = survey.StatusError
)

// VerifySummary counts files. Its Err says whether they are sound.
type VerifySummary = survey.VerifySummary

// Verify tests files, and all lattice files under directories, in the order of [Walk].
// It hands on each Finding as it is made. It fails only if ctx is cancelled or hand fails.
func Verify(ctx context.Context, paths []string, options VerifyOptions, hand func(Finding) error) (VerifySummary, error) {
	return survey.Verify(options.Progress.in(ctx), paths, survey.VerifyOptions{Read: options.Read, Physics: options.Physics}, hand)
}

// StatsOptions say how to measure files.
type StatsOptions struct {
	Read Options
	// PerSlice keeps the norms of the time slices.
	PerSlice bool
	Progress FileProgress // may be nil
}

// A Measurement is the Stats of one file's records.
type Measurement = survey.Measurement

// StatsSummary counts the files that [Measure] came upon. Its Err says whether all went well.
type StatsSummary = survey.StatsSummary

// Measure takes the Stats of files, and of all lattice files under directories, in natural order.
// It hands on each file's as they are done. It fails only if ctx is cancelled or hand fails.
func Measure(ctx context.Context, paths []string, options StatsOptions, hand func(Measurement) error) (StatsSummary, error) {
	return survey.Measure(options.Progress.in(ctx), paths, survey.StatsOptions{Read: options.Read, PerSlice: options.PerSlice}, hand)
}
