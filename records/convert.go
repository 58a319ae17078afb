package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/errs"
	"github.com/qiofs/qiofs/records/internal/field"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// ConvertOptions say how to convert a file.
type ConvertOptions struct {
	Packaging
	// Salvage leaves out the records that are damaged or opaque, instead of failing.
	Salvage bool
	// Progress, if not nil, is told of payload bytes as they are written.
	Progress func(bytes int64)
}

// Convert copies the records of a file to a new file or set in QIO's own layout,
// verifying them as it goes. It keeps dates and user metadata, and returns notes on
// what it could not keep. The output appears only when it is whole and on disk.
func Convert(ctx context.Context, in *File, path string, options ConvertOptions) (notes []string, err error) {
	c := converter{ctx: ctx, in: in, options: options}
	if err := c.checkInput(); err != nil {
		return nil, err
	}
	index, isQIO := in.index.(*qio.File)
	if !isQIO {
		return nil, errs.Invalidf("%s: it is not a LIME or DIME file", in.name())
	}
	c.index = index
	xml, err := c.userText(index.FileXML())
	if err != nil {
		return nil, err
	}
	c.out, err = write.NewFile(path, write.Options{Extents: in.Extents(), XML: xml, Packaging: options.Packaging})
	if err != nil {
		return nil, err
	}
	defer c.out.Abandon() //nolint:errcheck // the first error says more
	if err := c.copyRecords(); err != nil {
		return nil, err
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	c.noteLosses()
	return c.notes, c.out.Publish()
}

type converter struct {
	ctx     context.Context
	in      *File
	index   *qio.File
	out     *write.File
	options ConvertOptions
	notes   []string

	unchecked, gauge, lostILDG int // records
}

func (c *converter) notef(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *converter) checkInput() error {
	for _, damage := range c.in.Damage() {
		if !c.options.Salvage {
			return fmt.Errorf("%w; add --salvage to save the intact records", damage)
		}
		c.notef("%v", damage)
	}
	if c.in.Extents() == nil {
		return c.whyNoExtents()
	}
	for _, r := range c.in.Records() {
		if err := c.checkRecord(r); err != nil && !c.options.Salvage {
			return fmt.Errorf("%w; add --salvage to leave it out", err)
		}
	}
	return nil
}

// whyNoExtents prefers an opaque record's own reason, as --dims does not help every file.
func (c *converter) whyNoExtents() error {
	for _, r := range c.in.Records() {
		if r.Kind == Opaque {
			return c.checkRecord(r)
		}
	}
	return errs.Invalidf("%s: it has no field that gives the lattice's extents", c.in.name())
}

func (c *converter) checkRecord(r *Record) error {
	if r.Kind == Opaque {
		return r.wrap(errs.Invalidf("it is opaque: %s", r.Reason))
	}
	if _, err := field.Completed(r.Description, c.in.Extents()); err != nil {
		return r.wrap(err)
	}
	return nil
}

// userText keeps what follows an inner NUL too.
func (c *converter) userText(s disk.Span) (text []byte, err error) {
	if !s.Exists() {
		return []byte(MissingXML), nil
	}
	text, err = c.in.text(s.All)
	return bytes.TrimSuffix(text, []byte{0}), err
}

func (c *converter) copyRecords() error {
	for _, r := range c.in.Records() {
		err := c.checkRecord(r)
		if err == nil {
			err = c.copyRecord(r)
		}
		switch isInput := errors.Is(err, ErrDamaged) || errors.Is(err, ErrInvalid); {
		case isInput && c.options.Salvage:
			c.notef("left out: %v", err)
		case isInput:
			return fmt.Errorf("%w; add --salvage to leave it out", err)
		case err != nil:
			return err
		}
	}
	return nil
}

func (c *converter) copyRecord(r *Record) error {
	l, err := r.ledger()
	if err != nil {
		return err
	}
	stored := c.index.At(r.Number)
	g, source := stored.Group(), l.Packed()
	out := write.Record{Description: source.Description, Source: source, Progress: c.options.Progress}
	out.Confirm = func(lattice.Checksum) error { return l.Await(c.ctx, nil) }
	if out.XML, err = c.userText(stored.Frame(g.XML)); err != nil {
		return err
	}
	wasILDG := stored.Frame(g.Format).Type == qio.TypeILDGFormat
	if wasILDG {
		text, _ := c.in.text(stored.Frame(g.Format).Text)
		format, _ := scidac.ParseFormat(text)
		lfn, _ := r.LFN()
		out.ILDG = &write.ILDG{Field: format.Field, LFN: lfn}
	}
	if err := c.out.Add(c.ctx, out); err != nil {
		return err
	}
	if !r.hasChecksum {
		c.unchecked++
	}
	if p := c.options.Packaging; p.Container == LIME && field.IsGaugeField(r.Description) && (wasILDG || p.ILDG || p.LFN != "") {
		c.gauge++
	} else if wasILDG || g.LFN != qio.Absent {
		c.lostILDG++
	}
	return nil
}

func (c *converter) noteLosses() {
	dropped := map[string]bool{}
	for n := range c.index.Master().NumFrames() {
		if r, f := c.index.Master().Role(n), c.index.Master().Frame(n); (r == qio.RoleOther || r == qio.RoleFormat) && f.Length > 0 {
			dropped[fmt.Sprintf("%.130q", f.Type)] = true
		}
	}
	if len(dropped) > 0 {
		c.notef("not kept, as QIO's layout has no place for them: records of type %s", strings.Join(slices.Sorted(maps.Keys(dropped)), ", "))
	}
	if c.lostILDG > 0 {
		c.notef("not kept, as they belong to gauge fields in LIME: the ILDG format and LFN of %d record(s)", c.lostILDG)
	}
	if c.unchecked > 0 {
		c.notef("%d record(s) had no checksum to verify, and now have one", c.unchecked)
	}
	if c.gauge == 0 && (c.options.ILDG || c.options.LFN != "") {
		c.notef("no record is a gauge field in four dimensions, so none got ILDG records")
	}
}
