package convert

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// ByWayOfLIME makes a file of the format that its name promises, for data that can only be put
// into a LIME file. put makes that under a hidden name beside path, and it is removed in the end.
// With replace, the new file takes the place of one that exists.
func ByWayOfLIME(ctx context.Context, path string, replace bool, put func(ctx context.Context, lime string) error) error {
	if err := ingest.CheckWritable(path); err != nil {
		return err
	}
	if !replace && disk.Exists(path) {
		return disk.Taken(path)
	}
	b := &Batch{Path: path, origin: &origin{path: path, number: numberEnding(path)}, replaces: replace}
	lime := disk.PartialFor(path)
	defer os.Remove(lime)
	quiet, noted := report.Collect(ctx)
	err := b.convertFrom(quiet, lime, put)
	// The user knows only the one name.
	rename := strings.NewReplacer(lime, path, filepath.Base(lime), filepath.Base(path))
	for _, note := range noted() {
		report.Note(ctx, rename.Replace(note))
	}
	if err != nil {
		return reworded{err, rename.Replace(err.Error())}
	}
	return nil
}

func (b *Batch) convertFrom(ctx context.Context, lime string, put func(context.Context, string) error) error {
	if err := put(ctx, lime); err != nil {
		return err
	}
	b.inputs = named(ctx, []string{lime}, store.Options{})
	return b.run(ctx, b.create)
}

// A reworded error has another's classes.
type reworded struct {
	cause error
	text  string
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
