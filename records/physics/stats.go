package physics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// GaugeStats is what is measured of a gauge field: the plaquette, the link trace and the departure from unitarity.
type GaugeStats = measure.Gauge

// Stats is what is measured of one record. A complex number counts as one number.
type Stats struct {
	File   string
	Record int
	// Norm2 and Largest are the sum of the squared magnitudes and the largest magnitude, of the finite numbers.
	Norm2, Largest float64
	// NotFinite counts the numbers with a part that is NaN or infinite.
	NotFinite int64
	// SliceNorms is Norm2 for each time slice, from FirstSlice on. Time is the last axis.
	// It is nil for global data, and for more than 2²⁰ slices.
	SliceNorms []float64
	FirstSlice int

	// Gauge is nil unless the record is a gauge field.
	Gauge *GaugeStats
	// The claims are what the file says of the links, or nil.
	ClaimedPlaquette, ClaimedLinkTrace *float64
	// Mismatches explains each claim that is wrong.
	Mismatches []string
	// Warnings are about links that are legal, but not what most programs expect.
	Warnings []string
}

// Measure reads the whole record and measures it, with two time slices in memory at
// most. It fails if the checksum is wrong, as any read does, but not if a claim is.
func Measure(ctx context.Context, r *store.Record) (Stats, error) {
	ledger, err := r.Ledger()
	if err != nil {
		return Stats{}, err
	}
	return measureThrough(ctx, r, ledger)
}

// inputOf lets a measurement verify what it reads. Its result counts only after the ledger's Await.
func inputOf(ledger *payload.Ledger) measure.Input {
	return measure.Input{Source: ledger.Source(), Fill: ledger.Fill}
}

func measureThrough(ctx context.Context, r *store.Record, ledger *payload.Ledger) (Stats, error) {
	if r.Kind == field.Opaque {
		return Stats{}, r.Wrap(errs.Invalidf("it is opaque, so it cannot be measured: %s", r.Reason))
	}
	in := inputOf(ledger)
	result, err := measure.Field(ctx, in, func(bytes int64) { report.Advance(ctx, bytes) })
	if err != nil {
		return Stats{}, labelled(r, err)
	}
	if err := ledger.Await(ctx, nil); err != nil {
		return Stats{}, err
	}
	s := Stats{
		File: r.File().Name(), Record: r.Number,
		Norm2: result.Norm2, Largest: result.Largest, NotFinite: result.NotFinite, SliceNorms: result.SliceNorms, Gauge: result.Gauge,
	}
	if field.HasSites(r.Description) {
		lower := field.BoxOf(r.Description).Lower
		s.FirstSlice = lower[len(lower)-1]
	}
	if s.Gauge == nil {
		return s, nil
	}
	claims, err := claimsOf(r)
	if err != nil {
		return Stats{}, err
	}
	s.addClaims(claims)
	s.Warnings, err = unitarityWarnings(ctx, in, s.Gauge.Unitarity)
	return s, err
}

// labelled names the record in a limit's error. A ledger's errors name it already.
func labelled(r *store.Record, err error) error {
	if strings.HasPrefix(err.Error(), r.File().Name()) {
		return err
	}
	return r.Wrap(err)
}

func claimsOf(r *store.Record) (claims format.Claims, err error) {
	if claimant, ok := r.Indexed().(format.Claimant); ok {
		err = r.File().Watch().Access(func() error { claims = claimant.Claims(); return nil })
	}
	return claims, err
}

// addClaims shows the first claim of each kind, and tests them all.
func (s *Stats) addClaims(claims format.Claims) {
	for _, c := range append([]format.Claims{claims}, claims.Others...) {
		s.ClaimedPlaquette, s.ClaimedLinkTrace = cmp.Or(s.ClaimedPlaquette, c.Plaquette), cmp.Or(s.ClaimedLinkTrace, c.LinkTrace)
	}
	s.Mismatches = measure.Mismatches(claims, *s.Gauge)
}

func unitarityWarnings(ctx context.Context, in measure.Input, departure float64) ([]string, error) {
	if departure <= measure.UnitarityTolerance {
		return nil, nil
	}
	swapped, err := measure.UnitaryIfSwapped(ctx, in)
	switch {
	case err != nil:
		return nil, err
	case swapped:
		return []string{"the links are not unitary, but they would be in the other byte order: their writer probably mistook it"}, nil
	case math.IsNaN(departure):
		return nil, nil
	default:
		return []string{fmt.Sprintf("the links are not unitary, by up to %.2g. That is right for fat or long links, and for some boundary links, but not otherwise.", departure)}, nil
	}
}

// RestsOnPlaquette reports whether the plaquette is all that the format gives to test the links by.
func RestsOnPlaquette(r *store.Record) (bool, error) {
	if _, isGauge := field.LinksOf(r.Description); !isGauge || r.Checkable() {
		return false, nil
	}
	claims, err := claimsOf(r)
	return claims.Decisive, err
}

// DamageIn returns the damage that a measurement shows, if any.
func DamageIn(r *store.Record, s Stats) error {
	switch {
	case s.NotFinite > 0:
		return r.Wrap(errs.Damagedf("%s not finite", english.Plural(int(s.NotFinite), "number is", "numbers are")))
	case len(s.Mismatches) > 0 && r.Checkable():
		return r.Wrap(errs.Damagedf("the checksum holds, but %s", strings.Join(s.Mismatches, " Also, ")))
	case len(s.Mismatches) > 0:
		return r.Wrap(errs.Damagedf("%s", strings.Join(s.Mismatches, " Also, ")))
	}
	return nil
}
