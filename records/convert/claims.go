package convert

import (
	"encoding/binary"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// testClaims keeps a wrong claim, which may be all the evidence of damage, from giving way to a fresh one.
func (r *Reading) testClaims(label string, c *Content, claims format.Claims) error {
	g, err := r.measureOnce(c)
	if err != nil {
		return err
	}
	judgement := measure.Judge(claims, g)
	reasons := strings.Join(judgement.Reasons, " ")
	switch {
	case judgement.Standing == measure.Excused:
		report.Notef(r.ctx, "%s: %s", label, reasons)
	case judgement.Standing != measure.Wrong:
	case lostLastRows(c.Source):
		report.Notef(r.ctx, "%s: %s These links are not unitary, so their last rows are not the original ones, in the copy too.", label, reasons)
	default:
		return errs.Damagedf("%s: %s To convert it as it is, add %v", label, reasons, advice.OptionNoVerify)
	}
	return nil
}

// lostLastRows recognises smeared links that were stored without their last row: all over the
// lattice they are not unitary, yet have the last row that SU(N) implies. Damage strikes only in places.
func lostLastRows(s field.Source) bool {
	const samples = 64
	links, _ := field.LinksOf(s.Description)
	s, err := field.WithRows(s, links.Colors)
	if err != nil || links.Colors < 2 {
		return false
	}
	s = field.WithFloat(s, 64)
	site, words, found := make([]byte, s.SiteSize()), make([]float64, s.SiteSize()/8), 0
	err = disk.Guard(func() error {
		for n := range int64(samples) {
			s.Storage.Fetch(site, lattice.Move{Position: n * s.Extents.Volume() / samples, Step: 1, Count: 1, Size: len(site), Pitch: len(site)})
			s.ToHostOrder(site)
			_, _ = binary.Decode(site, binary.NativeEndian, words) // the sizes agree
			unitarity, _ := gauge.Departures(links.Colors, words)
			if unitarity > measure.UnitarityTolerance && unitarity < maxSmearedDeparture && gauge.SU(links.Colors).RebuildError(site, 8) < gauge.RebuildTolerance*(1+unitarity) {
				found++
			}
		}
		return nil
	})
	return err == nil && found == samples
}

// maxSmearedDeparture is far below what bytes in the wrong places give.
const maxSmearedDeparture = 1e3
