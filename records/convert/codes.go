package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A code is a lattice program, and what it reads.
type code struct {
	names []string // the usual one first
	// gauge are the forms in which it reads a gauge field. The first is chosen, unless the user names another.
	gauge []gaugeForm
	// fields is the format in which it reads other records, and dialect is for LIME.
	fields  string
	dialect format.Dialect
	// sets means that it reads volume sets.
	sets bool
	// onlySU3 means that it cannot be built for another number of colours.
	onlySU3 bool
	// parsesXML means that it aborts on a user's text that is not XML.
	parsesXML bool
}

// A gaugeForm is a way to store a gauge field.
type gaugeForm struct {
	format string
	ildg   bool
	// bits, if not 0, are the only ones that the code reads without being told.
	bits int
}

var (
	asILDG    = gaugeForm{format: "lime", ildg: true}
	asSciDAC  = gaugeForm{format: "lime"}
	asNERSC   = gaugeForm{format: "nersc"}
	asMILC    = gaugeForm{format: "milc"}
	asOpenQCD = gaugeForm{format: "openqcd"}
)

// codes has a row for each code. None of them reads ILDG whose links lack rows.
var codes = []code{
	{names: []string{"chroma", "qdp"}, gauge: []gaugeForm{asILDG, asSciDAC, asNERSC}, fields: "lime", sets: true, parsesXML: true},
	{names: []string{"milc"}, gauge: []gaugeForm{asILDG, asSciDAC, asMILC, asNERSC}, fields: "lime", sets: true},
	{names: []string{"tmlqcd"}, gauge: []gaugeForm{{"lime", true, 64}}, fields: "lime", onlySU3: true},
	{names: []string{"quda"}, gauge: []gaugeForm{asILDG, asSciDAC}, fields: "lime", sets: true},
	// PyQUDA reunitarises NERSC links of 32 bits, and then finds the plaquette wrong.
	{names: []string{"pyquda"}, gauge: []gaugeForm{asILDG, {"nersc", false, 64}, asMILC, {format: "npy-pyquda"}}, fields: "lime"},
	// Grid's ILDG reader aborts on some other programs' metadata. NERSC is its own checkpoints' format.
	{names: []string{"grid"}, gauge: []gaugeForm{asNERSC, asILDG, asSciDAC, asOpenQCD}, fields: "lime", dialect: format.Grid, parsesXML: true},
	{names: []string{"openqcd"}, gauge: []gaugeForm{asOpenQCD}, fields: "openqcd-spinor"},
}

// Codes returns the names that Options.For takes.
func Codes() (names []string) {
	for _, c := range codes {
		names = append(names, c.names...)
	}
	return names
}

func codeNamed(name string) (code, error) {
	found := slices.IndexFunc(codes, func(c code) bool { return slices.Contains(c.names, strings.ToLower(name)) })
	if found < 0 {
		return code{}, BadOptionsf("%v: expected one of %s, found %.40q", advice.OptionFor, strings.Join(Codes(), ", "), name)
	}
	return codes[found], nil
}

func (f gaugeForm) String() string {
	switch {
	case f.ildg:
		return "ILDG"
	case f.format == "lime":
		return "SciDAC"
	}
	return f.format
}

// suitCode makes the choices that the code which is to read the file needs.
func suitCode(_ context.Context, b *Batch) error {
	if b.options.For == "" {
		return nil
	}
	c, _ := codeNamed(b.options.For) // chooseFormat has found it
	b.Code = c.names[0]
	switch hasLinks := slices.ContainsFunc(b.Records, isLinks); {
	case b.options.Volumes != packing.SingleFile && !c.sets || b.options.Warning() != "":
		return BadOptionsf("%s cannot read such a volume set: leave out %v and %v", b.Code, advice.OptionVolumes, advice.OptionFileOrder)
	case hasLinks && len(b.Records) == 1:
		return b.suitGauge(c)
	case hasLinks && (b.options.WantsILDG() || !slices.Contains(c.gauge, asSciDAC)):
		return errs.Invalidf("%s reads a file of one gauge field, which these %d records are not: choose one with %v", b.Code, len(b.Records), advice.OptionRecords)
	case b.formatAsked && b.format.Name != c.fields:
		return BadOptionsf("%s reads these records only in the format %s, but the format is %s", b.Code, c.fields, b.format.Name)
	}
	b.Dialect = c.dialect
	return b.setFormat(c.fields)
}

// suitGauge takes the first of a code's forms that agrees with what the user asked for. To PyQUDA, npy means npy-pyquda.
func (b *Batch) suitGauge(c code) error {
	o := &b.options
	wantsSciDAC := endingOf(b.Path) == ".scidac" && !o.WantsILDG() && slices.Contains(c.gauge, asSciDAC)
	found := slices.IndexFunc(c.gauge, func(f gaugeForm) bool {
		isAsked := strings.HasPrefix(f.format, b.format.Name) && (f == asSciDAC) == wantsSciDAC
		return isAsked || !b.formatAsked
	})
	if found < 0 {
		return BadOptionsf("%s cannot read a gauge field in the format %s, only in %v", b.Code, b.format.Name, c.gauge)
	}
	form := c.gauge[found]
	links, _ := field.LinksOf(b.Records[0].Description)
	switch {
	case c.onlySU3 && links.Colors != 3:
		return b.Records[0].wrap(errs.Invalidf("%s reads only links of 3 colours, and these have %d", b.Code, links.Colors))
	case form.format == "lime" && o.Rows != 0 && o.Rows < links.Colors:
		return BadOptionsf("%s cannot read %v whose links lack rows: leave out %v", b.Code, form, advice.OptionRows)
	case form.format == "nersc" && form.bits != 0 && o.Float != 0 && o.Float != form.bits:
		return BadOptionsf("%s reads %v only with %d bits: leave out %v", b.Code, form, form.bits, advice.OptionFloat)
	case form == asSciDAC:
		b.Dialect = c.dialect
	}
	o.ILDG, o.Float = form.ildg, cmp.Or(o.Float, form.bits)
	return b.setFormat(form.format)
}

// summary says what was made for a code.
func (b *Batch) summary() string {
	form := gaugeForm{format: b.format.Name, ildg: b.options.ILDG}
	if links, isLinks := field.LinksOf(b.Records[0].Description); isLinks && len(b.Records) == 1 {
		return fmt.Sprintf("%s: for %s, a gauge field as %v with %d bits and %d rows", b.Path, b.Code, form, bitsOf(b.Records[0].Description), links.Rows)
	}
	if b.format.Writing.OneField {
		return fmt.Sprintf("%s: for %s, a file of the format %v", b.Path, b.Code, form)
	}
	order := map[format.Dialect]string{format.QIO: "QIO's", format.Grid: "Grid's", format.Bare: "tmLQCD's"}[b.Dialect]
	return fmt.Sprintf("%s: for %s, a LIME file with its physical records in %s order", b.Path, b.Code, order)
}
