// Package convert copies records from files of any format to a new file of any format.
//
// A conversion is a pipeline. It opens the inputs and chooses records, which make
// a [Batch]. Each [Step] then changes the batch, and reads no payload to do so: what
// cannot be done is refused at once, and not after an hour. Last, a format's writer
// takes the records one by one, and each is verified as it streams through.
//
// The output appears only when it is whole. Whatever is lost, rounded or left
// untested on the way becomes a note.
package convert

import (
	"context"
	"path/filepath"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// File copies the records of an open file to a new file or set.
func File(ctx context.Context, in *store.File, path string, options Options) error {
	release, err := in.Hold()
	if err != nil {
		return err
	}
	defer release()
	disk.ClearPartials(path)
	return convert(ctx, borrowed(in), path, options)
}

// Files is [File] for the records of any number of files, which it opens
// a few at a time. Several volumes of one set count as that set, once.
func Files(ctx context.Context, paths []string, reading store.Options, path string, options Options) error {
	if len(paths) == 0 {
		return errs.Invalidf("%s: there is no input to convert", path)
	}
	disk.ClearPartials(path)
	reading.Salvage = options.Salvage
	return convert(ctx, named(ctx, survey.OncePerSet(paths), reading), path, options)
}

func convert(ctx context.Context, in *inputs, path string, options Options) error {
	return withBatch(ctx, in, path, options, func(ctx context.Context, b *Batch) error {
		out, err := b.format.Writing.Create(ctx, b.target())
		if err != nil {
			return err
		}
		defer out.Abandon() //nolint:errcheck // the conversion's own error matters more
		if err := b.addAll(ctx, out); err != nil {
			return err
		}
		if err := out.Publish(ctx); err != nil {
			return err
		}
		report.Note(ctx, b.done...)
		b.noteAll(ctx)
		return nil
	})
}

// withBatch plans a conversion, and lends its batch to use.
func withBatch(ctx context.Context, in *inputs, path string, options Options, use func(context.Context, *Batch) error) error {
	b := &Batch{Path: path, options: options, inputs: in}
	defer b.close()
	if err := survey.CheckWritable(path); err != nil {
		return err
	}
	steps := []Step{chooseFormat, chooseRecords, takeFileXML, nameLinks, noteIdleOptions, suitCode}
	steps = append(steps, options.Steps...)
	steps = append(steps, takeTimes, tile, reshape, suitParsers, suitFormat, refuseIdleOptions)
	for _, step := range steps {
		if err := step(ctx, b); err != nil {
			return err
		}
	}
	var total int64
	for _, r := range b.Records {
		total += r.share()
	}
	ctx, finish := report.Begin(ctx, filepath.Base(path), total)
	defer finish()
	return use(ctx, b)
}

func (b *Batch) target() format.Target {
	return format.Target{Path: b.Path, From: b.from, Extents: b.extents, XML: b.XML, Packaging: b.options.Packaging, Dialect: b.Dialect}
}
