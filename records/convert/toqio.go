package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
)

// writeQIO writes a LIME or DIME file, or a set, in QIO's own layout.
func (c *conversion) writeQIO(chosen choice, path string) error {
	if len(chosen.picks) == 0 && c.leftOut != nil {
		return c.nothingSaved(path)
	}
	xml, err := c.fileXML(chosen)
	if err != nil {
		return err
	}
	if chosen.extents == nil && c.leftOut != nil {
		return errs.Damagedf("%s: not written, because no intact record gives the lattice's extents: add --dims", path)
	}
	if chosen.extents == nil {
		index, err := c.inputs.index(0)
		if err != nil {
			return err
		}
		return errs.Invalidf("%s: it has no field that gives the lattice's extents", index.Watch().Name())
	}
	warn := func(warning string) { c.report.notef("%s", warning) }
	out, err := write.NewFile(path, write.Options{Extents: chosen.extents, XML: xml, Packaging: c.Packaging, Warn: warn})
	if err != nil {
		return err
	}
	defer out.Abandon() //nolint:errcheck // the conversion's own error matters more
	keptTypes := map[string]bool{}
	for _, p := range chosen.picks {
		frames, err := c.add(out, p, path)
		if err := c.passOver(err); err != nil {
			return err
		}
		for _, frame := range frames {
			keptTypes[frame.Type] = true
		}
	}
	if err := context.Cause(c.ctx); err != nil {
		return err
	}
	if c.report.records == 0 && c.leftOut != nil {
		return c.nothingSaved(path)
	}
	if err := c.noteUnkeptFrames(keptTypes); err != nil {
		return err
	}
	return out.Publish()
}

// add writes one record, and returns the foreign frames that went with it.
func (c *conversion) add(out *write.File, p pick, path string) ([]disk.Span, error) {
	r, err := c.begin(p)
	if r != nil {
		defer r.meter.finish()
	}
	if err != nil {
		return nil, err
	}
	record := write.Record{
		Description: r.out.Description, Source: r.out.Source, XML: r.kept.xml,
		ILDG: c.ildgOf(r, path), Progress: r.meter.pass(r.out.Size()),
	}
	if record.Frames, err = c.framesOf(r); err != nil {
		return nil, err
	}
	if r.out.verbatim() {
		record.Stored = r.kept.binary
	}
	err = c.addVerified(out, r, record)
	if errors.Is(err, errs.ErrChanged) && r.out.verbatim() && r.heading.HasChecksum && !c.NoVerify {
		// The input may only have been appended to. The checksum can tell, of bytes that pass through here.
		record.Stored, record.Checksum, record.Confirm = disk.Span{}, &r.heading.Checksum, nil
		err = c.explain(r, out.Add(c.ctx, record))
		if errors.Is(err, errs.ErrChecksum) {
			err = fmt.Errorf("%s: %w", r.label, errs.ErrChanged)
		}
	}
	if err != nil {
		return nil, err
	}
	c.report.count(r, c.plan)
	c.countReaders(r, record, path)
	return r.kept.frames, nil
}

// addVerified lets a record count only if its verdict is good, and its file stood still while it was read.
func (c *conversion) addVerified(out *write.File, r *reading, record write.Record) error {
	before := r.index.Watch().State()
	record.Confirm = func(lattice.Checksum) error {
		if err := r.ledger.Await(c.ctx, nil); err != nil {
			return err
		}
		return r.unchangedSince(before)
	}
	if err := out.Add(c.ctx, record); err != nil {
		return c.explain(r, err)
	}
	return nil
}

// ildgOf keeps a gauge field's ILDG records. It adds them where only they can
// say what the user asked for: that this is a gauge field, or that rows are missing.
func (c *conversion) ildgOf(r *reading, path string) *write.ILDG {
	links, isLinks := field.LinksOf(r.out.Description)
	if !isLinks || !c.Gauge && (!r.out.rowsChanged() || links.Rows == links.Colors) {
		return r.kept.ildg
	}
	given := cmp.Or(r.kept.ildg, new(write.ILDG))
	// A reader takes the group from the name, so su3gauge on another N cannot stay.
	name := fmt.Sprintf("%s%dgauge", cmp.Or(links.Group, "su"), links.Colors)
	if links.Rows == links.Colors && strings.HasPrefix(given.Field, name) {
		name = given.Field
	} else if given.Field != "" && given.Field != name {
		c.report.notef("%s: ILDG's name for it changes from %.40q to %s", r.label, given.Field, name)
		c.report.named++
	}
	// Grid cannot read ILDG without an LFN.
	return &write.ILDG{Field: name, LFN: cmp.Or(given.LFN, "lfn://"+filepath.Base(path))}
}

// countReaders notes the records that the programs which would read them cannot use.
func (c *conversion) countReaders(r *reading, record write.Record, path string) {
	p := c.Packaging
	isILDG := p.Container == packing.LIME && field.FitsILDG(record.Description) && (record.ILDG != nil || p.ILDG || p.LFN != "")
	if r.kept.ildg != nil && !isILDG {
		c.report.lostILDG++
	}
	switch links, isLinks := field.LinksOf(record.Description); {
	case !isLinks || isILDG:
	case links.Rows < links.Colors:
		c.report.lostRows++
	case strings.EqualFold(filepath.Ext(path), ".ildg"):
		c.report.notILDG++
	}
	if record.Kind == field.Half && field.Sites(record.Description) != record.Extents.Volume() {
		c.report.half++
	}
	if strings.HasPrefix(r.heading.Datatype, "GRID_") && !isILDG {
		c.report.grid++
	}
}
