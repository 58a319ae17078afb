package physics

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
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// QCDmlOptions say how to describe a file to the ILDG.
type QCDmlOptions struct {
	// Template is a document of QCDml 2.0 or 1.3, such as that of the ensemble's
	// previous configuration. Nil means one of 2.0 with placeholders.
	Template io.Reader
	// LFN is for a file that has none. Update is the configuration's number. Either may be "".
	LFN, Update string
}

// QCDml verifies and measures an ILDG file, and returns the document for its upload:
// the template with the LFN, precision, field, crcCheckSum and avePlaquette filled in.
// Its notes say what the user still has to see to.
func QCDml(ctx context.Context, f *store.File, options QCDmlOptions) (document []byte, err error) {
	fields, err := ildgFields(f)
	if err != nil {
		return nil, err
	}
	upload := upload{Facts: qcdml.Facts{Update: strings.TrimSpace(options.Update), Records: make([]qcdml.Record, len(fields))}}
	if err := upload.name(fields, strings.TrimSpace(options.LFN)); err != nil {
		return nil, err
	}
	template := []byte(qcdml.Blank)
	if options.Template != nil {
		template, err = io.ReadAll(io.LimitReader(options.Template, qcdml.MaxTemplate+1))
	}
	if err == nil { // a bad template shows now, not after the file is read
		_, err = qcdml.Fill(template, upload.Facts)
	}
	if err != nil {
		return nil, errs.Invalidf("the template: %w", err)
	}
	ctx, finish := report.Begin(ctx, f.Name(), f.PayloadSize())
	defer finish()
	for i, r := range fields {
		if err := upload.describe(ctx, r, &upload.Records[i]); err != nil {
			return nil, err
		}
	}
	document, err = qcdml.Fill(template, upload.Facts)
	if bytes.Contains(document, []byte(qcdml.Placeholder)) {
		upload.notes = append(upload.notes, "before the upload, replace each "+qcdml.Placeholder+", and see to the dates and the update. The result then serves as the --template of the ensemble's other files")
	} else if upload.Update == "" {
		upload.notes = append(upload.notes, "<update> is as the template has it; --update sets it")
	}
	report.Note(ctx, upload.notes...)
	return document, err
}

// ildgFields returns the gauge fields that a file holds as the ILDG wants them.
func ildgFields(f *store.File) (fields []*store.Record, err error) {
	if damage := f.Damage(); len(damage) > 0 {
		return nil, damage[0]
	}
	for n := range f.NumRecords() {
		r := f.Record(n)
		_, isGauge := field.LinksOf(r.Description)
		if format, data := ildgFrames(r); isGauge && format.Type == qio.TypeILDGFormat && data.Type == qio.TypeILDGBinary && data.Length == r.Size() {
			fields = append(fields, r)
		}
	}
	if len(fields) == 0 {
		return nil, errs.Invalidf("%s: expected a single LIME file with an ILDG gauge field, since crcCheckSum is of its ildg-binary-data; `qiofs convert --ildg --lfn NAME` makes one", f.Name())
	}
	return fields, nil
}

// ildgFrames returns zero spans for a file of another format.
func ildgFrames(r *store.Record) (format, data disk.Span) {
	if indexed, isQIO := r.Indexed().(*qio.Record); isQIO {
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
func (u *upload) name(fields []*store.Record, given string) error {
	path := fields[0].File().Name()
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

func (u *upload) describe(ctx context.Context, r *store.Record, into *qcdml.Record) error {
	s, err := Measure(ctx, r)
	if err != nil {
		return err
	}
	if s.NotFinite > 0 {
		return DamageIn(r, s)
	}
	for _, text := range append(s.Mismatches, s.Warnings...) {
		u.notes = append(u.notes, r.Label()+": "+text)
	}
	into.Plaquette = s.Gauge.Plaquette
	if s.Gauge.OpenBoundary {
		slices := float64(r.Extents[3])
		into.Plaquette *= 2 * slices / (2*slices - 1)
		u.notes = append(u.notes, r.Label()+": its boundary in time is open, so avePlaquette leaves out the plaquettes that cross it")
	}
	precision := map[int]string{4: "single", 8: "double"}[r.Element.Word().Size()]
	if u.Precision != "" && u.Precision != precision {
		precision = "mixed"
	}
	u.Precision = precision
	if into.Field, err = ildgFieldName(r); err != nil {
		return err
	}
	into.Checksum, err = posixChecksum(ctx, r)
	return err
}

// ildgFieldName keeps a suffix that the file gives, but not the su3gauge that some programs write for any N.
func ildgFieldName(r *store.Record) (string, error) {
	links, _ := field.LinksOf(r.Description)
	name := fmt.Sprintf("%s%dgauge", cmp.Or(links.Group, "su"), links.Colors)
	format, _ := ildgFrames(r)
	text, err := r.File().Text(format.Text)
	if stored, _ := scidac.Lookup(text, "field"); strings.HasPrefix(stored, name) {
		name = stored
	}
	return name, err
}

// posixChecksum reads the record again, in the order of its bytes.
func posixChecksum(ctx context.Context, r *store.Record) (uint32, error) {
	p, err := r.Payload(field.StoredView)
	if err != nil {
		return 0, err
	}
	var sum qcdml.Cksum
	err = p.Draft(report.Counting(ctx, nil), &sum)
	return sum.Sum32(), err
}
