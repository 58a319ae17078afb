package write

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Replace puts a record in the place of record n. If it has the old one's shape,
// only the frames that must change do, so another program's file stays in that
// program's layout. That also serves for half and opaque records. Otherwise the
// old group gives way to one in QIO's layout.
func (w *Writer) Replace(ctx context.Context, n int, r Record) error {
	return w.edit(ctx, func(e *edit) error {
		if err := w.checkNumber(n); err != nil {
			return err
		}
		p := &replacement{state: w.state, edit: e, ctx: ctx, number: n, old: w.file.At(n)}
		return p.plan(r)
	})
}

// A replacement plans the edit that replaces one record.
type replacement struct {
	*state
	*edit
	ctx    context.Context
	number int
	old    *qio.Record
	entry  *entry
}

func (p *replacement) plan(r Record) (err error) {
	if r.Kind == field.Opaque {
		p.entry, err = p.opaqueEntry(r)
	} else {
		p.entry, err = p.describedEntry(r)
	}
	if err != nil {
		return err
	}
	p.check = p.checkResult
	if p.fitsInPlace() {
		p.planInPlace()
		return nil
	}
	if r.Kind == field.Half || r.Kind == field.Opaque {
		return errs.Invalidf("%s records can only replace one of the same shape; for the file they come from, %v", r.Kind, advice.Convert)
	}
	return p.planGroup()
}

func (p *replacement) opaqueEntry(r Record) (*entry, error) {
	if p.old.Heading().Kind == field.Opaque && p.old.Group().Checksum != qio.Absent {
		return nil, errs.Invalidf("%s: record %d is opaque, so its checksum cannot be made anew: %s", p.name, p.number, p.old.Heading().Reason)
	}
	return &entry{Record: r, lengths: []int64{r.Size()}}, nil
}

func (p *replacement) describedEntry(r Record) (*entry, error) {
	old, g := p.old.Heading(), p.old.Group()
	r.Job = old.Job // or running that job again would add the old record
	// A gauge field keeps its ILDG records.
	if r.ILDG == nil && p.isILDG() && slices.Equal(r.Shape, old.Shape) {
		format, _ := scidac.ParseFormat(p.old.Frame(g.Governing).Text()) // it was sound when it was indexed
		r.ILDG = &ILDG{Field: format.Field, LFN: string(p.old.LFN())}
	}
	t := *p.target
	if field.HasSites(old.Description) { // other programs' files may hold several lattices
		t.extents = old.Extents
	}
	if t.extents == nil {
		return nil, p.checkExtentsKnown()
	}
	return t.entryOf(r)
}

func (p *replacement) isILDG() bool {
	format := p.old.Group().Governing
	return format != qio.Absent && p.file.Master().Role(int(format)) == qio.RoleILDGFormat
}

// fitsInPlace reports whether the old frames that describe the data describe the new data too.
func (p *replacement) fitsInPlace() bool {
	e, g := p.entry, p.old.Group()
	switch {
	case !sameLayout(p.old.Heading().Description, e.Description) || len(e.Frames) > 0:
		return false
	case e.isILDG() && !p.isILDG():
		return false
	case e.isILDG() && p.packaging.WantsILDG() && p.ildgFor(e.Record).LFN != string(p.old.LFN()):
		return false
	}
	// A new private XML can be put in, but no new BinX.
	involvesBinX := g.BinX != qio.Absent || field.NeedsBinX(e.Description)
	return p.keepsPrivate() || p.isILDG() || !involvesBinX
}

// keepsPrivate reports whether the private XML can stay. A date changes only if a new one is given.
func (p *replacement) keepsPrivate() bool {
	before, after := field.Private(p.old.Heading().Description), field.Private(p.entry.Description)
	after.Date = cmp.Or(after.Date, before.Date)
	kind := p.entry.Kind
	return p.old.Group().Private == qio.Absent || kind == field.Half || kind == field.Opaque || reflect.DeepEqual(before, after)
}

// changesXML is false for a record that had no text, and is given none or the placeholder for none.
func (p *replacement) changesXML() bool {
	xml := p.entry.XML
	if p.old.Group().XML == qio.Absent {
		return len(xml) > 0 && string(xml) != MissingXML
	}
	return xml != nil && !bytes.Equal(xml, p.old.XML())
}

// planInPlace replaces the data and its checksum, and only those texts that change.
func (p *replacement) planInPlace() {
	e, g := p.entry, p.old.Group()
	if !p.keepsPrivate() {
		p.putText(p.edit, g.Private, qio.Absent, e.head[0])
	}
	if p.changesXML() {
		p.putRecordXML(p.edit, g, e.XML)
	}
	e.packed = p.old.Heading().Packed
	binary, checksum := p.old.Frame(g.Binary).Header, p.old.Frame(g.Checksum).Header
	p.replace(g.Binary, func(o *output) error { return o.binary(p.ctx, e, binary) })
	p.replace(g.Checksum, func(o *output) error { return o.master().bytes(checksum, checksumText(e.sum).Data, nul) })
	// Without a checksum the old data's plaquette or norm would judge the new data, and call it damaged.
	if g.Checksum == qio.Absent && len(p.old.Claims().List) > 0 {
		p.insertBefore(g.Binary+1, func(o *output) error {
			o.master().midway = !binary.Ends
			return o.master().text(checksumText(e.sum), binary.Ends)
		})
	}
}

// planGroup replaces all the record's frames by a group in QIO's layout. Other programs' frames move into that.
func (p *replacement) planGroup() error {
	e, g := p.entry, p.old.Group()
	needsHeader := !p.headed && !e.isILDG()
	if needsHeader {
		if err := p.checkExtentsKnown(); err != nil {
			return err
		}
	}
	e.Frames = slices.Clip(e.Frames)
	for _, n := range p.enclosedBy(g) {
		if kept := p.old.Frame(n); p.file.Master().Role(int(n)) == qio.RoleOther {
			e.Frames = append(e.Frames, Frame{Type: kept.Type, Data: kept.Open(kept.File)})
		}
		p.drop(n)
	}
	for _, n := range []int32{g.Private, g.XML, g.Format, g.LFN, g.BinX, g.Checksum} {
		p.drop(n)
	}
	p.replace(g.Binary, func(o *output) error {
		if err := (&batch{needsHeader: needsHeader}).begin(o); err != nil {
			return err
		}
		return o.group(p.ctx, e)
	})
	// The next record that goes by the old format needs it before it, now that the new record may have another.
	if heir, needed := p.heirsAmong(p.numbers()[p.number+1:])[g.Governing]; needed && (g.Format != qio.Absent || e.isILDG()) {
		p.handOn(p.ctx, p.edit, g.Governing, heir)
	}
	if format := p.old.Frame(g.Governing); format.Exists() && (!p.isILDG() || !e.isILDG()) {
		p.warnings = append(p.warnings, fmt.Sprintf("record %d no longer has its %q, which described the old data: a program that needs that cannot read it",
			p.number, format.Type))
	} else if p.old.Heading().Kind == field.Opaque {
		p.warnings = append(p.warnings, fmt.Sprintf("record %d was opaque, and is now in QIO's layout: the program that wrote it may not read that", p.number))
	}
	return nil
}

func (p *replacement) numbers() []int {
	numbers := make([]int, p.file.NumRecords())
	for n := range numbers {
		numbers[n] = n
	}
	return numbers
}

// checkResult refuses an edited file in which any record would be read as something else, and warns of what has gone stale.
func (p *replacement) checkResult(edited *qio.File) error {
	if err := p.checkKept(edited, p.numbers(), p.number); err != nil {
		return err
	}
	if now := edited.At(p.number).Heading(); !sameLayout(now.Description, p.entry.Description) {
		return errs.Invalidf("the change is refused, as the file's other metadata would have the new record read as %s %s %v",
			now.Kind, now.Element, now.Shape)
	}
	if old := p.old.Heading(); !old.HasChecksum || old.Checksum != p.entry.sum {
		p.warnings = append(p.warnings, p.staleClaims(edited.At(p.number))...)
	}
	if p.packaging.WantsILDG() && !p.entry.isILDG() {
		p.warnings = append(p.warnings, warnNoILDG)
	} else if p.entry.isILDG() && !p.isILDG() && edited.NumRecords() > 1 {
		p.warnings = append(p.warnings, warnSecondRecord)
	}
	return nil
}
