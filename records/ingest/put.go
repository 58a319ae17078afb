package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/input"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
)

// Input is where the data of one new record comes from: a record's folder, an
// .npy file, or bare bytes from a file, a pipe or a Reader. It is read once, in
// bounded memory, and goes straight to its places in the file.
type Input = input.Input

// PutOptions say how [Put] and a [Job] write.
type PutOptions struct {
	// Create makes a new file. Put refuses one that exists; a Job adds to it.
	Create bool
	// Extents are those of a new file. Otherwise they may be nil, and must else match.
	Extents lattice.Extents
	// FileXML is the user's metadata for a new file.
	FileXML []byte
	packing.Packaging

	// Progress, if not nil, is called before the first byte is read, with the
	// number to come. What it returns, if not nil, then hears of them.
	Progress func(total int64) (advance func(bytes int64))
	// Warn, if not nil, hears of what succeeded but may not be what the user expects.
	Warn func(warning string)
}

// Put appends a record for each input. They are stored together or not at all,
// with the same few syncs however many they are. A new file appears only then.
func Put(ctx context.Context, path string, options PutOptions, inputs ...Input) error {
	writing, err := options.writing()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if options.Create {
		return putNew(ctx, path, options, writing, inputs)
	}
	return putInto(ctx, path, options, writing, inputs, func(w *write.Writer, all []write.Record) error { return w.Append(ctx, all...) })
}

// PutInstead is [Put] in the place of record n. Like every edit it rewrites the
// file. If the input has no XML, the record keeps what it had.
func PutInstead(ctx context.Context, path string, n int, options PutOptions, in Input) error {
	writing, err := options.writing()
	if err == nil && options.Create {
		err = errs.Invalidf("a new file has no record to replace")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return putInto(ctx, path, options, writing, []Input{in}, func(w *write.Writer, all []write.Record) error {
		record, file := all[0], w.File()
		if record.XML == nil && n >= 0 && n < file.NumRecords() {
			if err := file.Watch().Access(func() error { record.XML = file.At(n).XML(); return nil }); err != nil {
				return err
			}
		}
		return w.Replace(ctx, n, record)
	})
}

func (o PutOptions) writing() (write.Options, error) {
	if o.Create && o.Extents == nil {
		return write.Options{}, errs.Invalidf("a new file needs the lattice's extents: add --dims")
	}
	xml, err := write.CheckText(o.FileXML)
	return write.Options{Extents: o.Extents, XML: xml, Packaging: o.Packaging, Warn: o.Warn}, err
}

func (o PutOptions) startProgress(total int64) func(int64) {
	if o.Progress == nil {
		return nil
	}
	return o.Progress(total)
}

func putNew(ctx context.Context, path string, options PutOptions, writing write.Options, inputs []Input) error {
	if err := options.Extents.Validate(); err != nil {
		return errs.Invalidf("%s: %w", path, err)
	}
	all, err := options.recordsOf(ctx, options.Extents, inputs)
	if err != nil {
		return err
	}
	file, err := write.NewFile(path, writing)
	if err != nil {
		return err
	}
	for _, record := range all {
		if err := file.Add(ctx, record); err != nil {
			return errors.Join(err, file.Abandon())
		}
	}
	return file.Publish()
}

func putInto(ctx context.Context, path string, options PutOptions, writing write.Options, inputs []Input, commit func(*write.Writer, []write.Record) error) error {
	w, err := write.Open(path, writing)
	if err != nil {
		return explainAbsence(err)
	}
	defer w.Close()
	extents, err := options.extentsIn(w.File())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	all, err := options.recordsOf(ctx, extents, inputs)
	if err != nil {
		return err
	}
	return commit(w, all)
}

func explainAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; to make it, add --create and --dims", err)
	}
	return err
}

// extentsIn returns the lattice of a file that exists. It refuses choices that could apply only to a new file.
func (o PutOptions) extentsIn(file *qio.File) (lattice.Extents, error) {
	summary := file.Summary()
	switch {
	case o.Container == packing.DIME && summary.Format != packing.DIME.String():
		return nil, errs.Invalidf("it is not DIME: leave out --container, or change the file with `qiofs convert`")
	case o.Volumes != packing.SingleFile && int(o.Volumes) != min(summary.VolumeFormat, int(packing.Partfile)):
		return nil, errs.Invalidf("it is not split into volumes in that way: leave out --volumes, or change the file with `qiofs convert`")
	case o.Native && file.Sites() == nil:
		return nil, errs.Invalidf("it is not in native order: leave out --file-order, or change the file with `qiofs convert`")
	case summary.Extents != nil:
		return summary.Extents, nil
	case o.Extents == nil:
		return nil, errs.Invalidf("it does not give its lattice's extents: add --dims")
	}
	return o.Extents, nil
}
