package convert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
)

// An adder is the part of a format.Writer that takes records.
type adder interface {
	Add(context.Context, format.Output) error
}

// addAll gives each record to a writer. A salvage goes on past those that turn out damaged.
func (b *Batch) addAll(ctx context.Context, out adder) error {
	written := 0
	for _, r := range b.Records {
		err := b.add(ctx, out, r)
		if err == nil {
			written++
		} else if errors.Is(err, errs.ErrDamaged) {
			err = b.passOver(ctx, err, len(b.chosen))
		}
		if err != nil {
			return err
		}
	}
	if written == 0 && b.leftOut != nil {
		return b.nothingSaved()
	}
	return context.Cause(ctx)
}

func (b *Batch) add(ctx context.Context, out adder, r Record) error {
	reading := b.newReading(ctx, r.share())
	defer reading.finish()
	content, err := r.Open(reading)
	if err == nil {
		err = b.write(out, content, reading)
	}
	if err = reading.explain(err); err != nil {
		if !strings.Contains(err.Error(), r.Label) {
			return r.wrap(err)
		}
		return err
	}
	for _, note := range reading.notes {
		b.notes.Add(note)
	}
	for _, frame := range content.Frames {
		if !b.format.Writing.OneField {
			delete(b.unkept, frame.Type)
		}
	}
	return nil
}

// write hands one record to the writer, with the plaquette if the format states one.
func (b *Batch) write(out adder, c Content, reading *Reading) (err error) {
	o := format.Output{Source: c.Source, Metadata: c.Metadata, Binary: c.binary, Confirm: reading.confirm, Number: b.origin.number}
	if holds := b.format.Writing; holds.GParity {
		o.GParity = c.gParity
	} else if holds.OneField && c.gParity != o.GParity {
		c.gParity, c.measured = o.GParity, nil
		reading.note("the format has no place for the G-parity boundaries of %s, so its plaquette is that of periodic ones")
	}
	if b.format.Writing.Claims {
		if o.Measured, err = reading.claimsFor(c); err != nil {
			return err
		}
	}
	ctx := reading.lastPass(c.Size())
	err = out.Add(ctx, o)
	if !errors.Is(err, errs.ErrChanged) {
		return err
	}
	// The input may only have been touched or appended to. Its checksum can tell, of bytes that
	// pass through here. Without one, the file has to stand still for a second try.
	o.Binary = disk.Span{}
	if reading.restart(); c.checksum != nil && !b.format.Writing.OneField {
		o.Checksum, o.Confirm = c.checksum, reading.verdict
	}
	if err = out.Add(ctx, o); errors.Is(err, errs.ErrChecksum) {
		return errs.ErrChanged
	}
	return err
}

// claimsFor measures links as a reader will get them: rounded, and with rebuilt rows.
func (r *Reading) claimsFor(c Content) (format.Measured, error) {
	g, err := r.measureOnce(&c)
	if err == nil && (math.IsNaN(g.Plaquette) || math.IsInf(g.Plaquette, 0)) {
		err = errs.Invalidf("it holds numbers that are not finite, so no true plaquette can be written")
	}
	return format.Measured{
		Plaquette: g.Plaquette, Spatial: g.Spatial, Temporal: g.Temporal, LinkTrace: g.LinkTrace,
		OpenBoundary: g.OpenBoundary, OpenPlaquette: g.OpenPlaquette(), ZeroStart: g.ZeroStart,
	}, err
}

// maxListed keeps a note to a line or two.
const maxListed = 20

// noteAll says what was lost, rounded or left untested in a file that has been written.
func (b *Batch) noteAll(ctx context.Context) {
	report.Note(ctx, b.done...)
	var types []string
	for _, frameType := range slices.Sorted(maps.Keys(b.unkept)) {
		types = append(types, fmt.Sprintf("%.130q", frameType))
	}
	if len(types) > maxListed {
		types = append(types[:maxListed], "and more")
	}
	if types != nil {
		report.Notef(ctx, "not kept, as the new file has no place for them or nothing that they describe: records of type %s", strings.Join(types, ", "))
	}
	b.notes.Note(ctx)
	if b.Code != "" && len(b.Records) > 0 {
		report.Note(ctx, b.summary())
	}
}
