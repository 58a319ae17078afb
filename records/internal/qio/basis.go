package qio

import (
	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/field"
)

// No code states its gamma basis in a file, but some show that they wrote it.
var writersBases = map[quark.Writer]struct{ basis, reason string }{
	quark.Chroma: {spin.DeGrandRossi, "it has Chroma's XML"},
	quark.Grid:   {spin.DeGrandRossi, "it has a datatype of Grid's"},
	quark.MILC:   {spin.MILC, "the file's info is MILC's"},
	quark.TmLQCD: {spin.Chiral, "it has tmLQCD's records"},
}

// withBasis goes by what qiofs recorded, or else by the writer.
func withBasis(d field.Description, private scidac.Record, writer quark.Writer) field.Description {
	if !field.HasSpin(d) {
		return d
	}
	basis, err := spin.Parse(private.Basis)
	source, sourceErr := spin.Parse(private.SourceBasis)
	switch {
	case private.Basis == "":
		d.Basis, d.BasisReason = writersBases[writer].basis, writersBases[writer].reason
	case err == nil && sourceErr == nil:
		d.Basis, d.BasisReason, d.SourceBasis = basis, "qiofs recorded it", source
	}
	return d
}
