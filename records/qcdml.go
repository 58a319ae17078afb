package records

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/qiofs/qiofs/codec/qcdml"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
)

// QCDmlOptions say how to describe a file to the ILDG.
type QCDmlOptions struct {
	// Template is a document of QCDml 2.0 or 1.3, such as that of the ensemble's
	// previous configuration. Nil means one of 2.0 with placeholders.
	Template io.Reader
	// LFN is for a file that has none. Update is the configuration's number. Either may be "".
	LFN, Update string
	Progress    FileProgress // may be nil
}

// QCDml verifies and measures an ILDG file, and returns the document for its upload:
// the template with the LFN, precision, field, crcCheckSum and avePlaquette filled in.
// The notes say what the user still has to see to.
func QCDml(ctx context.Context, f *File, options QCDmlOptions) (document []byte, notes []string, err error) {
	fields, err := ildgFields(f)
	if err != nil {
		return nil, nil, err
	}
	upload := upload{Facts: qcdml.Facts{Update: strings.TrimSpace(options.Update), Records: make([]qcdml.Record, len(fields))}}
	if err := upload.name(fields, strings.TrimSpace(options.LFN)); err != nil {
		return nil, nil, err
	}
	template := []byte(qcdml.Blank)
	if options.Template != nil {
		template, err = io.ReadAll(io.LimitReader(options.Template, qcdml.MaxTemplate+1))
	}
	if err == nil { // a bad template shows now, not after the file is read
		_, err = qcdml.Fill(template, upload.Facts)
	}
	if err != nil {
		return nil, nil, errs.Invalidf("the template: %w", err)
	}
	advance, finish := options.Progress.start(f)
	defer finish()
	for i, r := range fields {
		if err := upload.describe(ctx, r, &upload.Records[i], advance); err != nil {
			return nil, nil, err
		}
	}
	document, err = qcdml.Fill(template, upload.Facts)
	if bytes.Contains(document, []byte(qcdml.Placeholder)) {
		upload.notes = append(upload.notes, "before the upload, replace each "+qcdml.Placeholder+", and see to the dates and the update. The result then serves as the --template of the ensemble's other files")
	} else if upload.Update == "" {
		upload.notes = append(upload.notes, "<update> is as the template has it; --update sets it")
	}
	return document, upload.notes, err
}

// ildgFields returns the gauge fields that a file holds as the ILDG wants them.
func ildgFields(f *File) (fields []*Record, err error) {
	if damage := f.Damage(); len(damage) > 0 {
		return nil, damage[0]
	}
	for n := range f.NumRecords() {
		r := f.Record(n)
		_, isGauge := r.links()
		if format, data := r.ildgFrames(); isGauge && format.Type == qio.TypeILDGFormat && data.Type == qio.TypeILDGBinary && data.Length == r.Size() {
			fields = append(fields, r)
		}
	}
	if len(fields) == 0 {
		return nil, errs.Invalidf("%s: expected a single LIME file with an ILDG gauge field, since crcCheckSum is of its ildg-binary-data; `qiofs convert --ildg --lfn NAME` makes one", f.name())
	}
	return fields, nil
}

// ildgFrames returns zero spans for a file of another format.
func (r *Record) ildgFrames() (format, data disk.Span) {
	if indexed, isQIO := r.indexed.(*qio.Record); isQIO {
		return indexed.Frame(indexed.Group().Governing), indexed.Frame(indexed.Group().Binary)
	}
	return format, data
}

// An upload gathers the facts of a file, and what to tell its owner.
type upload struct {
	qcdml.Facts
	notes []string
}

// name finds the LFN. The document's must be the file's, or the catalogue would lead elsewhere.
func (u *upload) name(fields []*Record, given string) error {
	path := fields[0].file.name()
	for _, r := range fields {
		stored, err := r.LFN()
		if err != nil {
			return err
		}
		u.LFN = cmp.Or(u.LFN, strings.TrimSpace(stored))
	}
	switch {
	case u.LFN == "" && given == "":
		u.notes = append(u.notes, path+": it has no LFN, so <dataLFN> is not filled in. Give --lfn, or store one with `qiofs convert --ildg --lfn NAME`")
	case u.LFN != "" && given != "" && given != u.LFN:
		return errs.Invalidf("%s: its LFN is %.200q, not %.200q; `qiofs convert --ildg --lfn NAME` changes it", path, u.LFN, given)
	}
	u.LFN = cmp.Or(u.LFN, given)
	return nil
}

func (u *upload) describe(ctx context.Context, r *Record, into *qcdml.Record, progress func(int64)) error {
	s, err := r.Stats(ctx, progress)
	if err != nil {
		return err
	}
	if s.NotFinite > 0 {
		return r.physicsError(s)
	}
	for _, text := range append(s.Mismatches, s.Warnings...) {
		u.notes = append(u.notes, r.label()+": "+text)
	}
	into.Plaquette = s.Gauge.Plaquette
	if s.Gauge.OpenBoundary {
		slices := float64(r.Extents[3])
		into.Plaquette *= 2 * slices / (2*slices - 1)
		u.notes = append(u.notes, r.label()+": its boundary in time is open, so avePlaquette leaves out the plaquettes that cross it")
	}
	precision := map[int]string{4: "single", 8: "double"}[r.Element.Word().Size()]
	if u.Precision != "" && u.Precision != precision {
		precision = "mixed"
	}
	u.Precision = precision
	if into.Field, err = r.ildgFieldName(); err != nil {
		return err
	}
	into.Checksum, err = r.posixChecksum(ctx)
	return err
}

// ildgFieldName keeps a suffix that the file gives, but not the su3gauge that some programs write for any N.
func (r *Record) ildgFieldName() (string, error) {
	links, _ := r.links()
	name := fmt.Sprintf("%s%dgauge", cmp.Or(links.Group, "su"), links.Colors)
	format, _ := r.ildgFrames()
	text, err := r.file.text(format.Text)
	if stored, _ := scidac.Lookup(text, "field"); strings.HasPrefix(stored, name) {
		name = stored
	}
	return name, err
}

// posixChecksum reads the record again, in the order of its bytes.
func (r *Record) posixChecksum(ctx context.Context) (uint32, error) {
	p, err := r.Payload(field.StoredView)
	if err != nil {
		return 0, err
	}
	var sum qcdml.Cksum
	_, err = p.WriteTo(&observer{ctx: ctx, w: &sum})
	return sum.Sum32(), err
}
