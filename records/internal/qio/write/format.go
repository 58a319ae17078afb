package write

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// LIME and DIME are how those formats make a new file. Only LIME has ILDG's frames, to say that links lack rows.
var (
	LIME = &format.Writing{DropsRows: true, Create: creator(packing.LIME)}
	DIME = &format.Writing{Create: creator(packing.DIME)}
)

// A copying is a File as a format.Writer. It notes what other programs will not be able to read.
type copying struct {
	*File
	notes report.Tally
}

func creator(container packing.Container) func(context.Context, format.Target) (format.Writer, error) {
	return func(_ context.Context, t format.Target) (format.Writer, error) {
		t.Container = container
		file, err := NewFile(t)
		if err != nil {
			return nil, err
		}
		return &copying{File: file}, nil
	}
}

// maxLIMEType is the room in a LIME header. DIME's types may be longer.
const maxLIMEType = 128

func (c *copying) Add(ctx context.Context, o format.Output) error {
	frames := slices.DeleteFunc(slices.Clone(o.Frames), func(f Frame) bool {
		return c.options.Container == packing.LIME && len(strings.TrimPrefix(f.Type, qio.DIMEPrefix)) > maxLIMEType
	})
	err := c.File.Add(ctx, Record{
		Description: o.Description, Source: o.Source, Stored: o.Binary, XML: o.XML, ILDG: o.ILDG, Frames: frames,
		Checksum: o.Checksum, Confirm: func(lattice.Checksum) error { return o.Confirm() },
	})
	if err != nil {
		return err
	}
	if len(frames) < len(o.Frames) {
		c.notes.Add("not kept, as LIME has no room for so long a type: other programs' physical records of %s")
	}
	c.noteReaders(o)
	return nil
}

func (c *copying) noteReaders(o format.Output) {
	t := c.options
	isILDG := t.Dialect == format.QIO && c.out.ildgFor(Record{Description: o.Description, ILDG: o.ILDG}) != nil
	if o.ILDG != nil && !isILDG {
		c.notes.Add("not kept, as they belong to gauge fields in LIME: the ILDG format and LFN of %s")
	}
	switch links, isLinks := field.LinksOf(o.Description); {
	case !isLinks || links.Rows == links.Colors:
	case isILDG:
		c.notes.Add("MILC, QDP++, Chroma, tmLQCD, Grid and PyQUDA cannot read ILDG whose links lack rows, as those of %s do")
	default:
		c.notes.Add(fmt.Sprintf("only ILDG can say that rows are missing, so readers will not know the links of %%s: "+
			"add %v with the number of colours to store them whole", advice.OptionRows))
	}
	if t.Dialect != format.QIO {
		return
	}
	if o.Kind == field.Half && field.Sites(o.Description) != o.Extents.Volume() {
		c.notes.Add("the QIO library cannot read a half record, which has fewer sites than its lattice: that goes for %s")
	}
	if strings.HasPrefix(o.Datatype, "GRID_") && !isILDG {
		c.notes.Add(fmt.Sprintf("Grid's SciDAC reader needs the physical records in Grid's own order, and cannot read the copy of %%s: "+
			"add %v grid", advice.OptionFor))
	}
}

func (c *copying) Publish(ctx context.Context) error {
	if err := c.File.Publish(ctx); err != nil {
		return err
	}
	c.notes.Note(ctx)
	return nil
}
