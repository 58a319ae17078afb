package convert

import (
	"errors"
	"io/fs"
	"math"
	"strings"
	"syscall"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// writeFlat writes a file that is one gauge field.
func (c *conversion) writeFlat(chosen choice, path string) error {
	switch count := len(chosen.picks); {
	case count == 0 && c.leftOut != nil:
		return c.nothingSaved(path)
	case count != 1:
		return errs.Invalidf("--format %s holds one gauge field, but there are %d records: choose one with --records", c.Flat.Name, count)
	}
	var companion []byte
	err := disk.Publish(path, func(out disk.File) (err error) {
		companion, err = c.fillFlat(chosen.picks[0], out)
		return err
	})
	if c.Salvage && errors.Is(err, errs.ErrDamaged) {
		c.leave(err, "left out: ")
		return c.nothingSaved(path)
	}
	if err == nil && companion != nil {
		c.writeCompanion(path+c.Flat.Writing.Companion, companion)
	}
	return err
}

func (c *conversion) fillFlat(p pick, out disk.File) (companion []byte, err error) {
	r, err := c.begin(p)
	if err != nil {
		return nil, err
	}
	// The claims are about what a reader will get: rounded links, with rebuilt rows.
	measured := r.measured
	if measured == nil || !r.out.verbatim() {
		if measured, err = c.measure(r, r.out.Source); err != nil {
			return nil, err
		}
	}
	if math.IsNaN(measured.Plaquette) || math.IsInf(measured.Plaquette, 0) {
		return nil, errs.Invalidf("%s: it holds numbers that are not finite, so no true plaquette can be written", r.label)
	}
	companion, err = c.Flat.Writing.Write(c.ctx, out, format.Gauge{
		Links: r.out.Source, Fill: r.ledger.Fill, XML: r.kept.xml, Progress: r.meter.pass(r.out.Size()),
		Plaquette: measured.Plaquette, Spatial: measured.Spatial, Temporal: measured.Temporal, LinkTrace: measured.LinkTrace,
	})
	if err := c.explain(r, err); err != nil {
		return nil, err
	}
	r.meter.finish()
	c.report.count(r, c.plan)
	return companion, c.noteUnkeptMetadata(r, p.input)
}

// noteUnkeptMetadata names what came with the links, and has no place in a file of one gauge field.
func (c *conversion) noteUnkeptMetadata(r *reading, input int) error {
	name, fileXML, err := c.readFileXML(input)
	if err != nil {
		return err
	}
	says := func(xml []byte) bool { return len(xml) > 0 && string(xml) != write.MissingXML }
	var lost []string
	// The labels of a header go back into a header of the same format.
	if says(fileXML) || says(r.kept.xml) && !headerxml.Holds(r.kept.xml, c.Flat.Name) {
		lost = append(lost, "the metadata")
	}
	if r.kept.ildg != nil && r.kept.ildg.LFN != "" {
		lost = append(lost, "the LFN")
	}
	if lost != nil {
		c.report.notef("not kept, as --format %s has no place for it: %s of %s", c.Flat.Name, strings.Join(lost, " and "), name)
	}
	for _, frame := range r.kept.frames {
		c.report.lose(frame.Type, "--format "+c.Flat.Name+" has no place for them")
	}
	return nil
}

// writeCompanion does not fail the conversion: the file is whole without it, and readers ignore a stale one.
func (c *conversion) writeCompanion(path string, text []byte) {
	err := disk.Publish(path, func(out disk.File) error {
		_, err := out.WriteAt(text, 0)
		return err
	})
	switch {
	case errors.Is(err, fs.ErrExist):
		c.report.notef("%s exists and was left as it is, so the new file's claims are not stored", path)
	case errors.Is(err, syscall.ENAMETOOLONG):
		c.report.notef("the claims are not stored: the name %s is too long", path)
	case err != nil:
		c.report.notef("the claims are not stored: %v", err)
	}
}
