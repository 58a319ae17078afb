package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report/advice"
)

// gridNorm is the type of the frame in which Grid stores a field's norm.
const gridNorm = "FieldNormMetaData"

// staleClaims warns of the numbers that were measured on the old data, and still stand beside the new.
func (p *replacement) staleClaims(now *qio.Record) (warnings []string) {
	_, isGauge := field.LinksOf(p.old.Heading().Description)
	if places := unchangedClaims(p.old.Claims(), now.Claims()); isGauge && places != nil {
		warnings = append(warnings, fmt.Sprintf("record %d has a new payload, but the old one's plaquette or link trace is still in %s, "+
			"and a program that checks it will refuse the file; for the new values, %v", p.number, strings.Join(places, ", "), advice.Measure))
	}
	if slices.ContainsFunc(p.enclosedBy(p.old.Group()), func(n int32) bool { return p.old.Frame(n).Type == gridNorm }) {
		warnings = append(warnings, fmt.Sprintf("record %d has a new payload, but %s still gives the old one's norm, which Grid checks", p.number, gridNorm))
	}
	return warnings
}

// unchangedClaims returns the frames that claim now what was claimed before.
func unchangedClaims(before, now format.Claims) (places []string) {
	for _, claims := range now.List {
		isOld := func(old format.Claim) bool {
			return same(old.Plaquette, claims.Plaquette) || same(old.LinkTrace, claims.LinkTrace)
		}
		if slices.ContainsFunc(before.List, isOld) {
			places = append(places, claims.Where)
		}
	}
	return slices.Compact(places)
}

func same(a, b *float64) bool { return a != nil && b != nil && *a == *b }
