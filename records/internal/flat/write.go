package flat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A newFile is the format.Writer of a file that is one field.
type newFile struct {
	disk.File   // only while it is being filled
	target      format.Target
	formatName  string
	fill        filler
	transaction disk.Transaction
	lost        []string // what came with the field and has no place in the file
	// seal gives the file its name. A format that has a second file replaces it.
	seal func(context.Context) error
}

// A filler writes all the bytes of a new file.
type filler func(context.Context, *newFile, format.Output) error

func creator(formatName string, fill filler) func(context.Context, format.Target) (format.Writer, error) {
	return func(_ context.Context, target format.Target) (format.Writer, error) {
		f := &newFile{target: target, formatName: formatName, fill: fill, transaction: disk.Create(target.Path)}
		if linked, err := filepath.EvalSymlinks(target.Path); target.Replaces && err == nil {
			f.target.Path, f.transaction = linked, disk.Replace([]string{linked}, nil)
		}
		f.seal = func(context.Context) error { return f.transaction.Seal() }
		if err := f.transaction.Reserve(); err != nil {
			return nil, errors.Join(err, f.Abandon())
		}
		return f, nil
	}
}

// Add may be called again after a failure, and then writes over the same bytes.
func (f *newFile) Add(ctx context.Context, o format.Output) error {
	f.lost = nil
	// The labels of a header go back into a header of the same format.
	if len(f.target.XML) > 0 || len(o.XML) > 0 && !headerxml.Holds(o.XML, f.formatName) {
		f.lost = append(f.lost, "the metadata")
	}
	if o.ILDG != nil && o.ILDG.LFN != "" {
		f.lost = append(f.lost, "the LFN")
	}
	return disk.Fill(f.transaction, 0, func(file disk.File) error {
		f.File = file
		if err := f.fill(ctx, f, o); err != nil {
			return err
		}
		return o.Confirm()
	})
}

func (f *newFile) Publish(ctx context.Context) error {
	if err := f.seal(ctx); err != nil {
		return err
	}
	if f.lost != nil {
		report.Notef(ctx, "not kept, as the format %s has no place for it: %s of %s", f.formatName, strings.Join(f.lost, " and "), f.target.From)
	}
	return nil
}

func (f *newFile) Abandon() error { return f.transaction.Abandon() }

// linksOf is the start of a Fit for a format that holds a gauge field with one of some numbers of colours.
func linksOf(d field.Description, colors ...int) (field.Links, error) {
	links, isLinks := field.LinksOf(d)
	switch {
	case !isLinks:
		return links, fmt.Errorf("holds one gauge field, but this is a %s record of %s %v: choose another with %v, or add %v if it is one",
			d.Kind, d.Element, d.Shape, advice.OptionRecords, advice.OptionGauge)
	case !slices.Contains(colors, links.Colors):
		return links, fmt.Errorf("cannot hold links of %d × %[1]d", links.Colors)
	}
	return links, nil
}

// writeSites writes the sites in a view from start on. It shows each block
// to sum, one at a time, with its offset among the sites.
func writeSites(ctx context.Context, out io.WriterAt, start int64, source field.Source, view field.View, sum func(block []byte, offset int64)) error {
	sites, err := field.Show(source, view)
	if err != nil {
		return err
	}
	reading := parallel.Stage{Work: func(block []byte, offset int64) error {
		return disk.Guard(func() error { sites.Read(block, offset); return nil })
	}}
	summing := parallel.Stage{InOrder: true, Work: func(block []byte, offset int64) error { sum(block, offset); return nil }}
	return parallel.Stages(ctx, sites.Size(), reading, summing, parallel.Writing(report.Writer(ctx, io.NewOffsetWriter(out, start))))
}
