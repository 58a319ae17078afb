package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	xml, err := c.userText(in.fileXML)
	if err != nil {
		return nil, err
	}
	writeOptions := WriteOptions{Extents: in.extents, Packaging: options.Packaging}
	d, err := newDraft(path, writeOptions, xml)
	if err != nil {
		return nil, err
	}
	defer d.discard()
	if c.out, err = openWriter(d.path, writeOptions, draftDisk{}); err != nil {
		return nil, err
	}
	defer c.out.Close()
	if err := c.copyRecords(); err != nil {
		return nil, err
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	c.noteLosses()
	return c.notes, d.publish()
}

type converter struct {
	ctx     context.Context
	in      *File
	out     *Writer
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
	if c.in.extents == nil {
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
	return invalidf("%s: it has no field that gives the lattice's extents", c.in.name)
}

func (c *converter) checkRecord(r *Record) error {
	if r.Kind == Opaque {
		return r.wrap(invalidf("it is opaque: %s", r.Reason))
	}
	if _, err := r.completed(c.in.extents); err != nil {
		return r.wrap(err)
	}
	return nil
}

// userText keeps what follows an inner NUL too.
func (c *converter) userText(s span) (text []byte, err error) {
	if !s.exists() {
		return []byte(MissingXML), nil
	}
	text = make([]byte, s.Length)
	err = c.in.access(func() error { s.read(text, 0); return nil })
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
	p, err := r.Payload(storedView)
	if err != nil {
		return err
	}
	e := &entry{Description: r.Description, source: p.translation, access: c.in.access, confirm: r.compare, ctx: c.ctx, progress: c.options.Progress}
	if e.xml, err = c.userText(r.group.xml); err != nil {
		return err
	}
	if e.ildg, err = r.ildgOf(); err != nil {
		return err
	}
	if err := c.out.commit(func() error { return c.out.appendEntry(e) }); err != nil {
		return err
	}
	if !r.hasChecksum {
		c.unchecked++
	}
	if c.out.ildgFor(e) != nil {
		c.gauge++
	} else if r.group.lfn.exists() || r.group.format.exists() && r.group.format.Type == typeILDGFormat {
		c.lostILDG++
	}
	return nil
}

func (c *converter) noteLosses() {
	dropped := map[string]bool{}
	for n, f := range c.in.master().frames {
		if r := c.in.role(n); (r == roleOther || r == roleFormat) && f.Length > 0 {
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
