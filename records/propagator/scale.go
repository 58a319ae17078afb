package propagator

import (
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/field"
)

// Scaled multiplies a field by one factor, or each of its time slices by its own.
func Scaled(s field.Source, factors ...complex128) field.Source {
	scaled := timeSlices{sites: s.Extents.Volume() / int64(len(factors))}
	for _, factor := range factors {
		scaled.slices = append(scaled.slices, field.Changed(s.Storage, s.SiteSize(), s.SiteSize(), func(dst, src []byte) {
			s.ToHostOrder(src)
			spin.Scale(src, s.Element.Word().Size(), factor)
			copy(dst, src)
		}))
	}
	return field.Source{Description: s.Description, Storage: scaled, BigEndian: field.HostEndian.IsBig()}
}

// timeSlices is Storage that takes each time slice from another.
type timeSlices struct {
	slices []lattice.Storage
	sites  int64 // in each
}

func (s timeSlices) Fetch(dst []byte, m lattice.Move) {
	for offset, run := range m.Runs(s.sites) {
		s.slices[run.Position/s.sites].Fetch(dst[offset:], run)
	}
}
