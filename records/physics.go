package records

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
)

// FileProgress begins the display of work on so many bytes. Either result may be nil.
type FileProgress func(title string, bytes int64) (advance func(bytes int64), finish func())

func (p FileProgress) in(ctx context.Context) context.Context {
	return report.To(ctx, report.Listener{Begin: p})
}

// Stats is what is measured of one record: its Norm2, Largest, NotFinite and SliceNorms, and for
// a gauge field Gauge, with the Plaquette, LinkTrace, Polyakov and Unitarity. Mismatches
// explains each claim of the file that is wrong. [physics.Stats] has every field.
type Stats = physics.Stats

// Stats reads the whole record and measures it, with two time slices in memory at
// most. It fails if the checksum is wrong, as any read does. Progress may be nil.
func (r *Record) Stats(ctx context.Context, progress func(bytes int64)) (Stats, error) {
	return physics.Measure(report.Counting(ctx, progress), r.record)
}

// A Difference is the place where two records differ most.
type Difference = physics.Difference

// DiffOptions say how to compare two files.
type DiffOptions struct {
	// Only, if not nil, names the one record of each file to compare.
	Only     *[2]int
	Progress FileProgress // may be nil
}

// Diff compares the records of two files in pairs, by their numbers alone: not by
// format, order, precision, stored rows or metadata. It fails if anything is left
// uncompared or is damaged, and then also returns the differences so far.
func Diff(ctx context.Context, a, b *File, options DiffOptions) ([]Difference, error) {
	return physics.Diff(options.Progress.in(ctx), a.file, b.file, options.Only)
}

// Diff compares two records, and verifies both. Progress may be nil; it is told of r's bytes.
func (r *Record) Diff(ctx context.Context, other *Record, progress func(bytes int64)) (Difference, error) {
	return physics.DiffRecords(report.Counting(ctx, progress), r.record, other.record)
}

// QCDmlOptions say how to describe a file to the ILDG.
type QCDmlOptions struct {
	// Template is a document of QCDml 2.0 or 1.3, such as that of the ensemble's
	// previous configuration. Nil means one of 2.0 with placeholders.
	Template io.Reader
	// LFN is for a file that has none. Update is the configuration's number. Either may be "".
	LFN, Update string
	Progress    FileProgress // may be nil
}

// QCDml verifies and measures an ILDG file, and returns the document for its upload:
// the template with the LFN, precision, field, crcCheckSum and avePlaquette filled in.
// The notes say what the user still has to see to.
func QCDml(ctx context.Context, f *File, options QCDmlOptions) (document []byte, notes []string, err error) {
	ctx, noted := report.Collect(options.Progress.in(ctx))
	var template physics.Template
	if options.Template != nil {
		if template, err = physics.ReadTemplate(options.Template); err != nil {
			return nil, nil, err
		}
	}
	document, err = physics.QCDml(ctx, f.file, physics.QCDmlOptions{Template: template, LFN: options.LFN, Update: options.Update})
	return document, noted(), err
}
