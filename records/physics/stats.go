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
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/store"
)

// GaugeStats is what is measured of a gauge field: the plaquette, the link trace,
// the Polyakov loop and the departure from unitarity.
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
	// SummedOver names the records of a propagator, if these Stats stand for all of them.
	SummedOver string

	// Gauge is nil unless the record is a gauge field.
	Gauge *GaugeStats
	// The claims are what the file says of the links, or nil.
	ClaimedPlaquette, ClaimedLinkTrace *float64
	// Mismatches explains each claim that is wrong.
	Mismatches []string
	// Untested says why a claim cannot be tested, where the data shows that. It is among the Warnings too.
	Untested string
	// Warnings are about links that are not what most programs expect.
	Warnings []string
}

// Measure reads the whole record and measures it. It fails if the record is damaged,
// as any read does. A wrong claim is no failure where a checksum vouches for the data.
func Measure(ctx context.Context, r *store.Record) (Stats, error) {
	if r.Kind == field.Opaque {
		return Stats{}, r.Wrap(errs.Invalidf("it is opaque, so it cannot be measured: %s", r.Reason))
	}
	ledger, err := r.Ledger()
	if err != nil {
		return Stats{}, err
	}
	claims, err := r.Claims()
	if err != nil {
		return Stats{}, err
	}
	// The ledger sums what is read, so the result counts only after its verdict.
	in := measure.Input{Source: ledger.Source(), Fill: ledger.Fill, GParity: claims.GParity}
	result, err := measure.Field(ctx, in)
	if err != nil {
		return Stats{}, labelled(r, err)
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
		return s, ledger.Await(ctx)
	}
	// The first claim of each kind is shown, and all are tested.
	for _, c := range claims.List {
		s.ClaimedPlaquette, s.ClaimedLinkTrace = cmp.Or(s.ClaimedPlaquette, c.Plaquette), cmp.Or(s.ClaimedLinkTrace, c.LinkTrace)
	}
	judgement := measure.Judge(claims, *s.Gauge)
	switch judgement.Standing {
	case measure.Wrong:
		s.Mismatches = judgement.Reasons
	case measure.Excused:
		s.Untested, s.Warnings = judgement.Reasons[0], judgement.Reasons[:1]
	}
	// Where the plaquette stands in for a checksum, it has just been measured. Only a mismatch takes a second pass.
	await := ledger.Await
	if judgement.Standing != measure.Wrong {
		await = ledger.AwaitChecksum
	}
	if err := await(ctx); err != nil {
		return Stats{}, err
	}
	return s, s.addWarnings(in)
}

// labelled names the record in a limit's error. A ledger's errors name it already.
func labelled(r *store.Record, err error) error {
	if strings.HasPrefix(err.Error(), r.File().Name()) {
		return err
	}
	return r.Wrap(err)
}

func (s *Stats) addWarnings(in measure.Input) error {
	g := s.Gauge
	warn := func(text string) { s.Warnings = append(s.Warnings, text) }
	if g.StrayZeros > 0 {
		warn(strayZeros(g))
	} else if g.ZeroStart {
		warn("links of the first time slice are zero. That is right for HiRep's Schrödinger functional, but not otherwise.")
	}
	if g.Unitarity <= measure.UnitarityTolerance {
		if !g.Special && in.Gauge != "u" {
			warn(fmt.Sprintf("the links are unitary, but their determinant is not 1, so they are in U(%d) and not in SU(%[1]d). "+
				"That is right for links with boundary or staggered phases, but not otherwise.", in.Shape[2]))
		}
		return nil
	}
	swapped, err := measure.UnitaryIfSwapped(in)
	if swapped {
		warn("the links are not unitary, but they would be in the other byte order: their writer probably mistook it")
	} else if !math.IsNaN(g.Unitarity) {
		warn(fmt.Sprintf("the links are not unitary, by up to %.2g. That is right for fat or long links, and for some boundary links, but not otherwise.", g.Unitarity))
	}
	return err
}

func strayZeros(g *GaugeStats) string {
	return english.Plural(int(g.StrayZeros), "link is", "links are") + " zero, and not as part of a boundary in time"
}

// DamageIn returns the damage that a measurement shows, if any.
func DamageIn(r *store.Record, s Stats) error {
	switch {
	case s.NotFinite > 0:
		return r.Wrap(errs.Damagedf("%s not finite", english.Plural(int(s.NotFinite), "number is", "numbers are")))
	case len(s.Mismatches) > 0 && r.Checkable:
		return r.Wrap(errs.Damagedf("the checksum holds, but %s", strings.Join(s.Mismatches, " Also, ")))
	case len(s.Mismatches) > 0:
		return r.Wrap(errs.Damagedf("%s", strings.Join(s.Mismatches, " Also, ")))
	// No entry of a unitary matrix is above 1. Other matrices only have the shape of links, and may be zero anywhere.
	case s.Gauge != nil && s.Gauge.StrayZeros > 0 && s.Largest <= 1+measure.UnitarityTolerance:
		return r.Wrap(errs.Damagedf("%s", strayZeros(s.Gauge)))
	}
	return nil
}
