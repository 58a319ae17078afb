package records

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// examine verifies one record, in one pass over its bytes.
func (r *Record) examine(ctx context.Context, physics bool, progress func(int64)) (RecordFinding, error) {
	finding := RecordFinding{Record: r.Number, Status: StatusOK}
	if r.Kind == Opaque {
		finding.Status, finding.Reason = StatusUnchecked, "it is opaque: "+r.Reason
		return finding, nil
	}
	byPlaquette, err := r.restsOnPlaquette()
	switch {
	case err != nil:
		return finding, err
	case byPlaquette:
		finding.Reason = "verified by its plaquette, as the format has no checksum"
	case !r.Checkable():
		finding.Status, finding.Reason = StatusUnchecked, "no checksum is stored"
	}
	if !physics && !byPlaquette {
		return finding, r.Check(ctx, progress)
	}
	s, err := r.Stats(ctx, progress)
	if err != nil {
		return finding, err
	}
	finding.Warnings, s.SliceNorms = s.Warnings, nil
	if physics {
		finding.Stats = &s
	}
	return finding, r.physicsError(s)
}

// restsOnPlaquette reports whether the plaquette is all that the format gives to test the links by.
func (r *Record) restsOnPlaquette() (bool, error) {
	if _, isGauge := field.LinksOf(r.Description); !isGauge || r.Checkable() {
		return false, nil
	}
	claims, err := r.claims()
	return claims.Decisive, err
}

// physicsError returns the damage that a measurement shows, if any.
func (r *Record) physicsError(s Stats) error {
	switch {
	case s.NotFinite > 0:
		return r.wrap(errs.Damagedf("%s not finite", english.Plural(int(s.NotFinite), "number is", "numbers are")))
	case len(s.Mismatches) > 0 && r.Checkable():
		return r.wrap(errs.Damagedf("the checksum holds, but %s", strings.Join(s.Mismatches, " Also, ")))
	case len(s.Mismatches) > 0:
		return r.wrap(errs.Damagedf("%s", strings.Join(s.Mismatches, " Also, ")))
	}
	return nil
}
