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
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/physics"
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
	return convert(ctx, borrowed(in, store.Options{}), path, options)
}

// Files is [File] for the records of any number of files, which it opens
// a few at a time. Several volumes of one set count as that set, once.
func Files(ctx context.Context, paths []string, reading store.Options, path string, options Options) error {
	if len(paths) == 0 {
		return errs.Invalidf("%s: there is no input to convert", path)
	}
	reading.Salvage = options.Salvage
	return convert(ctx, named(ctx, survey.OncePerSet(paths), reading), path, options)
}

func convert(ctx context.Context, in *inputs, path string, options Options) error {
	if err := ingest.CheckWritable(path); err != nil {
		return err
	}
	disk.ClearPartials(path, path+physics.DocumentEnding, path+".info")
	b := &Batch{Path: path, options: options, inputs: in}
	return b.run(ctx, b.create)
}

// run takes the steps, has the records written, and then describes the new file if that was asked for.
func (b *Batch) run(ctx context.Context, write func(context.Context) error) error {
	defer b.close()
	if err := b.chooseFormat(); err != nil {
		return err
	}
	steps := slices.Concat(
		[]Step{chooseRecords, findOrigin, takeFileXML, nameLinks, noteIdleOptions, suitCode},
		b.options.Steps,
		[]Step{takeTimes, tile, reshape, suitParsers, suitFormat, refuseIdleOptions})
	for _, step := range steps {
		if err := step(ctx, b); err != nil {
			return err
		}
	}
	var total int64
	for _, r := range b.Records {
		total += r.share()
	}
	ctx, finish := report.Begin(ctx, filepath.Base(b.Path), total)
	defer finish()
	if err := write(ctx); err != nil {
		return err
	}
	return b.describe(ctx)
}

// create makes the new file. If its name is taken, the error wraps fs.ErrExist.
func (b *Batch) create(ctx context.Context) error {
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
	b.noteAll(ctx)
	return nil
}

func (b *Batch) target() format.Target {
	return format.Target{
		Replaces: b.replaces, AmongMany: b.amongMany,
		Path: b.Path, From: b.from, Extents: b.extents, XML: b.XML, Packaging: b.options.Packaging, Dialect: b.Dialect,
	}
}
