package convert

import (
	"cmp"

	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/system/fault"
)

// maxProjection is the most that an entry of a link may change by. Rounding explains
// far less, and smeared links, fat links and phases are off by far more.
const maxProjection = 1e-3

// reunitarize gives a record whole links in 64 bits, each projected onto its group. rows is how many will be stored.
func (b *Batch) reunitarize(r Record, rows int) (Record, error) {
	b.XML = b.withoutClaims(b.XML)
	r, err := r.WithSites(func(s field.Source) (_ field.Source, err error) {
		links, _ := field.LinksOf(s.Description)
		if s, err = field.WithRows(field.WithFloat(s, 64), links.Colors); err != nil {
			return s, err
		}
		s = symplecticBy(s, rows)
		group := gauge.Group{N: links.Colors, Symplectic: s.Gauge == "sp"}
		isKnownGroup := cmp.Or(s.Gauge, "su") == "su" || group.Symplectic && group.N%2 == 0
		if !isKnownGroup || group.N < 2 || group.N > 256 {
			return s, errs.Invalidf("%v is for links of SU(N) and Sp(N) up to 256 colours, not of %.8s(%d)", advice.OptionReunitarize, s.Gauge, group.N)
		}
		return projected(s, group), nil
	})
	return r.Then(dropStale), err
}

func projected(s field.Source, group gauge.Group) field.Source {
	size := group.N * group.N * s.Element.Size()
	storage := field.Changed(s.Storage, size, size, func(dst, src []byte) {
		s.ToHostOrder(src)
		if change := group.Project(src); !(change <= maxProjection) {
			fault.Raise(errs.Invalidf("%v: a link is not near %s, as smeared and fat links are not: it would change by %.2g, and the limit is %g",
				advice.OptionReunitarize, group, change, maxProjection))
		}
		copy(dst, src)
	})
	return field.Source{Description: s.Description, Storage: storage, BigEndian: field.HostEndian.IsBig()}
}
