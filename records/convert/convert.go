// Package convert copies records from files of any format to a new file of any format.
//
// It first chooses the records, and refuses what their headings show cannot be
// done. Then each is verified, reshaped as asked and written, in one stream. The
// output goes through a disk transaction, so it appears only when it is whole.
//
// Whatever is lost, rounded or left untested on the way becomes a note to the user.
package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

// A plan is the Options with their format found.
type plan struct {
	// Flat is the output's format, if that is one gauge field. If it is nil, Packaging applies.
	Flat      *format.Format
	Packaging packing.Packaging
	// Choose picks from the records of all inputs, which are numbered one after another.
	Choose func(count int) ([]int, error)

	Float, Rows       int
	Gauge             bool
	Salvage, NoVerify bool

	Expect, Progress func(bytes int64)
}

// Validate refuses choices that do not go together, whatever the inputs are.
func (o plan) Validate() error {
	switch {
	case o.Float != 0 && o.Float != 32 && o.Float != 64:
		return errs.Invalidf("--float: expected 32 or 64, found %d", o.Float)
	case o.Rows < 0:
		return errs.Invalidf("--rows: expected at least 1, found %d", o.Rows)
	case o.Flat == nil:
		return o.Packaging.Validate()
	}
	p, name, bits := o.Packaging, o.Flat.Name, o.Flat.Writing.Bits
	switch {
	case p.ILDG || p.LFN != "":
		return errs.Invalidf("ILDG files are LIME: leave out --ildg and --lfn, or --format %s", name)
	case p.Container != packing.LIME || p.ChunkSize != 0 || p.Volumes != packing.SingleFile || p.Native:
		return errs.Invalidf("--format %s is a single file in its own order: leave out --container, --chunk, --volumes and --file-order", name)
	case o.Float != 0 && !slices.Contains(bits, o.Float):
		return errs.Invalidf("--format %s holds only %d-bit numbers: leave out --float %d", name, bits[0], o.Float)
	}
	return nil
}

// A conversion is the state of one run.
type conversion struct {
	plan
	ctx    context.Context
	inputs *inputs
	report report
	// leftOut is the error of the first thing that salvage passed over.
	leftOut error
}

// run converts the inputs to a new file at path. It returns notes for the user, also when it fails.
func run(ctx context.Context, in []Input, path string, options plan) (notes []string, err error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	c := &conversion{plan: options, ctx: ctx, inputs: &inputs{list: in}}
	defer c.inputs.close()
	chosen, err := c.choose()
	if err == nil && options.Flat != nil {
		err = c.writeFlat(chosen, path)
	} else if err == nil {
		err = c.writeQIO(chosen, path)
	}
	if err == nil {
		c.report.summarise(options)
	}
	return c.report.notes, err
}

// An unusable error is a fault of one record, or of a part of a file, which salvage can pass over.
type unusable struct{ error }

func (u unusable) Unwrap() error { return u.error }

// passOver notes a record that cannot be used and returns nil, if salvage allows that.
func (c *conversion) passOver(err error) error {
	switch {
	case !errors.Is(err, errs.ErrDamaged) && !errors.As(err, new(unusable)):
		return err
	case !c.Salvage && c.inputs.records > 1:
		return fmt.Errorf("%w; add --salvage to leave it out", err)
	case !c.Salvage:
		return err
	}
	c.leave(err, "left out: ")
	return nil
}

// leave prefers to remember damage, since that decides the exit status.
func (c *conversion) leave(err error, prefix string) {
	c.report.notef("%s%v", prefix, err)
	if c.leftOut == nil || !errors.Is(c.leftOut, errs.ErrDamaged) {
		c.leftOut = err
	}
}

// nothingSaved is the error of a salvage that has no record to show.
func (c *conversion) nothingSaved(path string) error {
	if errors.Is(c.leftOut, errs.ErrDamaged) {
		return errs.Damagedf("%s: not written, because no record is intact", path)
	}
	return errs.Invalidf("%s: not written, because no record could be saved", path)
}
