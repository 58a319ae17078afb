package physics

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/qcdml"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
)

// A Template is a document of QCDml 2.0 or 1.3, such as that of the ensemble's previous
// configuration. Nil means one of version 2.0 with placeholders.
type Template []byte

// ReadTemplate reads a template, and refuses one that cannot be filled in.
func ReadTemplate(r io.Reader) (Template, error) {
	text, err := io.ReadAll(io.LimitReader(r, qcdml.MaxTemplate+1))
	if err == nil {
		err = qcdml.Check(text)
	}
	if err != nil {
		return nil, errs.Invalidf("the template: %w", err)
	}
	return text, nil
}

// QCDmlOptions say how to describe a file to the ILDG.
type QCDmlOptions struct {
	Template Template
	// LFN is for a file that has none. Update is the configuration's number, in the place of the file's own. Either may be "".
	LFN, Update string
}

// QCDml verifies and measures an ILDG file, and returns the document for its upload: the template with
// the LFN, update, precision, field, crcCheckSum and avePlaquette of this file. It never keeps the template's.
func QCDml(ctx context.Context, f *store.File, options QCDmlOptions) ([]byte, error) {
	fields, err := ildgFields(f)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, errs.Invalidf("%s: expected a single LIME file with an ILDG gauge field, since crcCheckSum is of its ildg-binary-data: %v", f.Name(), advice.ConvertToILDG)
	}
	facts := qcdml.Facts{Update: strings.TrimSpace(options.Update), Precision: precisionOf(fields), Records: make([]qcdml.Record, len(fields))}
	if facts.LFN, err = lfnFor(ctx, fields, strings.TrimSpace(options.LFN)); err != nil {
		return nil, err
	}
	template, unknown := options.Template, qcdml.Placeholder
	if template == nil {
		template, unknown = Template(qcdml.Blank), "0" // which keeps it valid
	}
	if _, err := qcdml.Fill(template, facts); err != nil { // that shows now, not after the file is read
		return nil, errs.Invalidf("the template: %w", err)
	}
	ctx, finish := report.Begin(ctx, f.Name(), f.PayloadSize())
	defer finish()
	for i, one := range fields {
		if facts.Records[i], err = one.describe(ctx); err != nil {
			return nil, err
		}
		if facts.Records[i].Update == "" && facts.Update == "" {
			facts.Records[i].Update = unknown
			report.Notef(ctx, "%s: neither its header nor its name has a number, so <update> is %s: give it with %v", one.Label(), unknown, advice.OptionUpdate)
		}
	}
	document, err := qcdml.Fill(template, facts)
	if bytes.Contains(document, []byte(qcdml.Placeholder)) {
		report.Notef(ctx, "before the upload, replace each %s and see to the dates. The result then serves as the template of the ensemble's other files", qcdml.Placeholder)
	}
	return document, err
}

// An ildgField is a gauge field that a file holds as the ILDG wants it.
type ildgField struct {
	*store.Record
	links field.Links
	ildg  format.ILDG
}

func ildgFields(f *store.File) (fields []ildgField, err error) {
	if damage := f.Damage(); len(damage) > 0 {
		return nil, damage[0]
	}
	for n := range f.NumRecords() {
		r := f.Record(n)
		c, err := r.Carried()
		if err != nil {
			return nil, err
		}
		if links, isLinks := field.LinksOf(r.Description); isLinks && c.ILDG != nil && c.Binary.Type == "ildg-binary-data" && c.Binary.Length == r.Size() {
			fields = append(fields, ildgField{r, links, *c.ILDG})
		}
	}
	return fields, nil
}

func precisionOf(fields []ildgField) string {
	for _, other := range fields[1:] {
		if other.Element != fields[0].Element {
			return "mixed"
		}
	}
	return map[int]string{4: "single", 8: "double"}[fields[0].Element.Word().Size()]
}

func storedLFN(fields []ildgField) (lfn string) {
	for _, one := range fields {
		lfn = cmp.Or(lfn, strings.TrimSpace(one.ildg.LFN))
	}
	return lfn
}

// lfnFor returns the document's LFN. That must be the file's, or the catalogue would lead elsewhere.
func lfnFor(ctx context.Context, fields []ildgField, given string) (string, error) {
	path, stored := fields[0].File().Name(), storedLFN(fields)
	switch {
	case stored == "" && given == "":
		report.Notef(ctx, "%s: it has no LFN, so <dataLFN> is not filled in: give it with %v, or %v", path, advice.OptionLFN, advice.ConvertToILDG)
	case stored != "" && given != "" && given != stored:
		return "", errs.Invalidf("%s: its LFN is %.200q, not %.200q; to change it, %v", path, stored, given, advice.ConvertToILDG)
	}
	lfn := cmp.Or(stored, given, "lfn://"+qcdml.Placeholder)
	if plain.Lines(lfn) != lfn {
		return "", errs.Invalidf("%s: the LFN %.200q is not printable text, so the document cannot hold it", path, lfn)
	}
	return lfn, nil
}

func (f ildgField) describe(ctx context.Context) (r qcdml.Record, err error) {
	s, err := Measure(ctx, f.Record)
	if err != nil {
		return r, err
	}
	if s.NotFinite > 0 {
		return r, DamageIn(f.Record, s)
	}
	for _, text := range append(s.Mismatches, s.Warnings...) {
		report.Notef(ctx, "%s: %s", f.Label(), text)
	}
	if s.Gauge.OpenBoundary {
		report.Notef(ctx, "%s: its boundary in time is open, so avePlaquette leaves out the plaquettes that cross it", f.Label())
	}
	r = qcdml.Record{Field: f.name(), Plaquette: f.physicalPlaquette(s.Gauge), Update: f.update()}
	r.Checksum, err = f.posixChecksum(ctx)
	return r, err
}

// physicalPlaquette leaves out the plaquettes that cross an open boundary, which are zero.
func (f ildgField) physicalPlaquette(g *GaugeStats) float64 {
	if slices := float64(f.Extents[3]); g.OpenBoundary {
		return g.Plaquette * 2 * slices / (2*slices - 1)
	}
	return g.Plaquette
}

// name keeps a suffix that the file gives, but not the su3gauge that some programs write for any N.
func (f ildgField) name() string {
	name := fmt.Sprintf("%s%dgauge", cmp.Or(f.links.Group, "su"), f.links.Colors)
	if strings.HasPrefix(f.ildg.Field, name) {
		return f.ildg.Field
	}
	return name
}

// update returns "" if the configuration has no number.
func (f ildgField) update() string {
	number := store.Places([]string{f.File().Name()})[0].Given(f.StatedNumber()).Number
	if number == nil {
		return ""
	}
	return strconv.FormatInt(*number, 10)
}

// posixChecksum reads the record again, in the order of its bytes.
func (f ildgField) posixChecksum(ctx context.Context) (uint32, error) {
	p, err := f.Payload(field.StoredView)
	if err != nil {
		return 0, err
	}
	var sum qcdml.Cksum
	err = p.Draft(report.Counting(ctx, nil), &sum)
	return sum.Sum32(), err
}
