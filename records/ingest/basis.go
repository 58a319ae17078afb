package ingest

import (
	"cmp"

	"github.com/qiofs/qiofs/records/field"
)

// storedIn returns the group that stores the same bytes in a gamma basis. It turns
// them if their own basis is known, and otherwise takes them to be in that one.
func (g Group) storedIn(basis string) (_ Group, err error) {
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

// StoredOver gives a folder's record the stored basis that the user names. With none, and if
// its own is known, it gets that of the record which it replaces: the file's other records, and
// its readers, still have that. old is nil for a new record.
func (g Group) StoredOver(old *field.Description, named string) (Group, error) {
	if named == "" && old != nil && g.Basis != "" {
		named = old.Basis
	}
	return g.storedIn(named)
}

// withBasis gives the description of bare numbers the stored basis that the
// user names, or else that of the record which they replace, if there is one.
func withBasis(d field.Description, named string, old *field.Description) field.Description {
	if old != nil && d.Basis == "" && field.Holds(d) == field.Holds(*old) {
		d.Basis, d.SourceBasis = old.Basis, old.SourceBasis
	}
	return field.WithStoredBasis(d, named)
}
