package fermions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// A form is the records in which a code keeps a propagator.
type form uint8

const (
	noForm        form = iota // it reads none, and package convert refuses to write one
	oneRecord                 // with all its indices on each site
	pairs                     // USQCD's: a source and its labelled solution, spin fastest
	bareColumns               // solutions without labels or QIO's XML, colour fastest
	packedColumns             // one record of as many vectors as there are columns
)

// A code is what a lattice program expects of fermions.
type code struct {
	name, alias string
	writer      quark.Writer // if its files show it
	basis       string
	form        form
	// unitSource means that a column solves M ψ = η. Otherwise it is M ψ = 2κ η.
	unitSource bool
	// spreadsPhase means that antiperiodic time is a phase on every link, and not −1 on the last.
	spreadsPhase bool
	// alone means that the code reads only files that hold nothing but its fermions.
	alone bool
}

// Of the codes that fit a propagator whose file does not show its writer, the first is taken to have solved it.
var codes = []code{
	{name: "chroma", alias: "qdp", writer: quark.Chroma, basis: spin.DeGrandRossi, form: oneRecord},
	{name: "milc", writer: quark.MILC, basis: spin.MILC, form: pairs, unitSource: true},
	{name: "tmlqcd", writer: quark.TmLQCD, basis: spin.Chiral, form: bareColumns, spreadsPhase: true, alone: true},
	{name: "quda", basis: spin.UKQCD, form: packedColumns},
	{name: "pyquda", basis: spin.DeGrandRossi, form: oneRecord, alone: true},
	{name: "grid", writer: quark.Grid, basis: spin.DeGrandRossi, form: oneRecord},
	{name: "openqcd", basis: spin.Chiral},
}

func findCode(is func(code) bool) (code, bool) {
	if n := slices.IndexFunc(codes, is); n >= 0 {
		return codes[n], true
	}
	return code{}, false
}

func codeNamed(name string) (code, bool) {
	return findCode(func(c code) bool {
		return name != "" && (strings.EqualFold(name, c.name) || strings.EqualFold(name, c.alias))
	})
}

// originOf returns the code whose conventions a propagator has, and whether that is known or only follows from its form and basis.
func originOf(p *propagator.Propagator, named string) (_ code, known bool) {
	first := p.Records[0]
	if c, found := codeNamed(named); found {
		return c, true
	}
	if c, found := findCode(func(c code) bool {
		return p.Writer != "" && c.writer == p.Writer || c.form == noForm && isOpenQCDs(first)
	}); found {
		return c, true
	}
	// Columns are MILC's or tmLQCD's form if they have that code's basis. Neither writes one record.
	if c, found := findCode(func(c code) bool { return c.basis == cmp.Or(first.SourceBasis, first.Basis) }); found && !p.InOnePiece() {
		return c, false
	}
	return codes[0], false
}

// isOpenQCDs reports whether a record is a spinor in openQCD's own format.
func isOpenQCDs(r *store.Record) bool { return r.File().Format() == "openqcd-spinor" }

// refuseOthers fails if a code reads only gauge fields and its own fermions, and the records are neither.
func (c code) refuseOthers(b *convert.Batch) error {
	for _, r := range b.Records {
		if _, isLinks := field.LinksOf(r.Description); c.alone && (!isLinks || len(b.Records) > 1) {
			return errs.Invalidf("%s: %s cannot read such a record, only a file of one gauge field or of its own fermions: choose with %v",
				r.Label, c.name, advice.OptionRecords)
		}
	}
	return nil
}
