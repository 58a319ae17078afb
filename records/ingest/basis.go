package ingest

import (
	"cmp"

	"github.com/qiofs/qiofs/records/field"
)

// StoredIn returns the group that stores the same bytes in a gamma basis. It turns
// them if their own basis is known, and otherwise takes them to be in that one.
func (g Group) StoredIn(basis string) (_ Group, err error) {
	own := cmp.Or(g.View.Basis, g.Basis)
	if basis == "" || !field.HasSpin(g.Description) {
		return g, nil
	} else if g.Basis == "" {
		g.Description = field.WithStoredBasis(g.Description, basis)
		return g, nil
	}
	if g.Description, err = g.In(field.View{Basis: basis}); g.Basis != own {
		g.View.Basis = own
	}
	return g, err
}

// withBasis gives the description of bare numbers the stored basis that the
// user names, or else that of the record which they replace, if there is one.
func withBasis(d field.Description, named string, old *field.Description) field.Description {
	if old != nil && d.Basis == "" && field.Holds(d) == field.Holds(*old) {
		d.Basis, d.SourceBasis = old.Basis, old.SourceBasis
	}
	return field.WithStoredBasis(d, named)
}

// storedBasis returns the basis for bytes that a BinX describes, or "" for their own.
func (d *describer) storedBasis(described field.Description) string {
	if d.basis == "" && d.old != nil && described.Basis != "" {
		return d.old.Basis // the file's other records, and its readers, still have that
	}
	return d.basis
}
