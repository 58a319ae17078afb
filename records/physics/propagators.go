package physics

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// A difference beyond rounding has another cause.
const rounding = 1e-6

// propagatorsIn returns the propagators of two files, if each holds one.
func propagatorsIn(a, b *store.File) (p, q *propagator.Propagator) {
	p, _ = propagator.In(a) // without one, the records are compared, and any damage is found so
	q, _ = propagator.In(b)
	if p == nil || q == nil || len(a.Damage())+len(b.Damage()) > 0 {
		return nil, nil
	}
	return p, q
}

// pairOff reports whether two propagators can be compared record by record. Columns in different bases have different sources.
func pairOff(p, q *propagator.Propagator) bool {
	a, b := p.Records[0], q.Records[0]
	return p.SameForm(q) && (p.InOnePiece() || a.Basis == b.Basis && a.SourceBasis == b.SourceBasis)
}

// isSource reports whether a record of a propagator's file is a source. The propagator may be nil.
func isSource(p *propagator.Propagator, record int) bool {
	return p != nil && !slices.ContainsFunc(slices.Concat(p.Records, p.Others), func(r *store.Record) bool { return r.Number == record })
}

// diffPropagators compares two propagators as wholes, and verifies the records that hold them.
func diffPropagators(ctx context.Context, p, q *propagator.Propagator) (Difference, error) {
	var sides [2]side
	for i, whole := range []*propagator.Propagator{p, q} {
		source, ledgers, err := whole.Open()
		if err != nil {
			return Difference{}, err
		}
		file := whole.Records[0].File()
		sides[i] = side{"the propagator in " + file.Name(), source, ledgers}
		if rest := file.NumRecords() - len(whole.Records); rest > 0 {
			report.Notef(ctx, "%s: only the propagator is compared, and not the %s beside it", file.Name(), english.Plural(rest, "record", ""))
		}
	}
	d, err := compareInOneNormalisation(ctx, [2]*propagator.Propagator{p, q}, sides)
	if (p.Writer == quark.TmLQCD) != (q.Writer == quark.TmLQCD) && d.Largest > rounding {
		report.Notef(ctx, "if time is antiperiodic, tmLQCD's propagators differ from other codes' by a phase. To remove it, first %v", advice.ConvertForCode)
	}
	d.Records, d.Propagators = [2]int{p.Records[0].Number, q.Records[0].Number}, true
	return d, err
}

// compareInOneNormalisation multiplies MILC's propagator by 2κ, if the other is not MILC's. A file that does
// not show its writer may have either normalisation, so both are tried, and the nearer counts.
func compareInOneNormalisation(ctx context.Context, wholes [2]*propagator.Propagator, sides [2]side) (Difference, error) {
	n := slices.IndexFunc(wholes[:], func(p *propagator.Propagator) bool { return p.Writer == quark.MILC && !p.Staggered() })
	if n < 0 || wholes[1-n].Writer == quark.MILC {
		return compare(ctx, sides[0], sides[1])
	}
	other := wholes[1-n]
	factor := 2 * cmp.Or(other.Solve.Kappa, wholes[n].Solve.Kappa) // MILC gives only six decimals
	if factor <= 0 {
		report.Notef(ctx, "%s is MILC's, and so larger than most codes' by 1 / (2 kappa), but neither file gives kappa. To rescale it, first %v", sides[n].name, advice.ConvertForCode)
		return compare(ctx, sides[0], sides[1])
	}
	scaled := sides
	scaled[n].Source = propagator.Scaled(field.WithFloat(sides[n].Source, 64), complex(factor, 0))
	d, err := compare(ctx, scaled[0], scaled[1])
	if err == nil && other.Writer == "" && d.Largest > 0 {
		quiet, _ := report.Collect(report.Counting(ctx, nil))
		if stored, err := compare(quiet, sides[0], sides[1]); err != nil || stored.Largest <= d.Largest {
			return stored, err
		}
	}
	if err == nil {
		report.Notef(ctx, "%s has MILC's normalisation, so it was multiplied by 2 kappa = %v", sides[n].name, factor)
	}
	return d, err
}

// JoinColumns takes the Stats of a file's records, and puts one in the place of a propagator's
// columns and sources. Its SliceNorms are the pion correlator.
func JoinColumns(file *store.File, all []Stats) []Stats {
	p, _ := propagator.In(file) // records that are no whole propagator keep a curve each
	if p == nil || len(p.Records) == 1 || len(all) != file.NumRecords() {
		return all
	}
	sum := Stats{File: all[0].File, Record: p.Records[0].Number, SliceNorms: make([]float64, len(all[p.Records[0].Number].SliceNorms))}
	for _, r := range p.Records {
		column := all[r.Number]
		sum.Norm2, sum.Largest, sum.NotFinite = sum.Norm2+column.Norm2, max(sum.Largest, column.Largest), sum.NotFinite+column.NotFinite
		for t, norm := range column.SliceNorms {
			sum.SliceNorms[t] += norm
		}
	}
	sum.SummedOver = p.Form()
	joined := []Stats{sum}
	for _, r := range p.Others {
		joined = append(joined, all[r.Number])
	}
	slices.SortFunc(joined, func(a, b Stats) int { return a.Record - b.Record })
	return joined
}
