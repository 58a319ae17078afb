package fermions

import (
	"slices"
	"strings"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A form is the records in which a code keeps a propagator.
type form uint8

const (
	noForm        form = iota // no code is asked for
	oneVector                 // none: a file is one fermion
	oneRecord                 // with all its indices on each site
	pairs                     // USQCD's: a source and its labelled solution, spin fastest
	bareColumns               // solutions without labels or QIO's XML, colour fastest
	packedColumns             // one record of as many vectors as there are columns
)

// A code is what a lattice program expects of fermions.
type code struct {
	name, alias string
	writers     []quark.Writer // whose files have its conventions
	basis       string
	form        form
	// unitSource means that a column solves M ψ = η. Otherwise it is M ψ = 2κ η.
	unitSource bool
	// spreadsPhase means that antiperiodic time is a phase on every link, and not −1 on the last.
	spreadsPhase bool
	// alone means that the code reads only files that hold nothing but its fermions.
	alone bool
	// packs means that it reads a record of many vectors, and halves a record of one parity.
	packs, halves bool
}

// A propagator whose file does not show its writer is taken for that of the first code with its basis.
var codes = []code{
	{name: "chroma", alias: "qdp", writers: []quark.Writer{quark.Chroma, quark.Qiofs}, basis: spin.DeGrandRossi, form: oneRecord, packs: true},
	{name: "milc", writers: []quark.Writer{quark.MILC}, basis: spin.MILC, form: pairs, unitSource: true},
	{name: "tmlqcd", writers: []quark.Writer{quark.TmLQCD}, basis: spin.Chiral, form: bareColumns, spreadsPhase: true, alone: true},
	{name: "quda", basis: spin.UKQCD, form: packedColumns, packs: true, halves: true},
	{name: "pyquda", basis: spin.DeGrandRossi, form: oneRecord, alone: true},
	{name: "grid", writers: []quark.Writer{quark.Grid}, basis: spin.DeGrandRossi, form: oneRecord, halves: true},
	{name: "openqcd", writers: []quark.Writer{quark.OpenQCD}, basis: spin.Chiral, form: oneVector, halves: true},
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
