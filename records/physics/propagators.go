package physics

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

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
	d, err := compare(ctx, sides[0], sides[1])
	if d.Largest > 1e-6 { // more than rounding
		noteConventions(ctx, p.Writer, q.Writer)
	}
	d.Records, d.Propagators = [2]int{p.Records[0].Number, q.Records[0].Number}, true
	return d, err
}

// noteConventions names the likely innocent causes of a difference.
func noteConventions(ctx context.Context, a, b quark.Writer) {
	if (a == quark.MILC) != (b == quark.MILC) {
		report.Notef(ctx, "MILC's propagators are larger than most codes' by 1 / (2 kappa). To give both one normalisation, first %v", advice.ConvertForCode)
	} else if (a == quark.TmLQCD) != (b == quark.TmLQCD) {
		report.Notef(ctx, "if time is antiperiodic, tmLQCD's propagators differ from other codes' by a phase. To remove it, first %v", advice.ConvertForCode)
	}
}

// JoinColumns takes the Stats of a file's records, and puts one in the place of a propagator's
// columns and sources. Its SliceNorms are the pion correlator.
func JoinColumns(ctx context.Context, file *store.File, all []Stats) []Stats {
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
	report.Notef(ctx, "%s: the curve of record %d is the pion correlator, summed over the propagator's %s", file.Name(), sum.Record, p.Form())
	joined := []Stats{sum}
	for _, r := range p.Others {
		joined = append(joined, all[r.Number])
	}
	slices.SortFunc(joined, func(a, b Stats) int { return a.Record - b.Record })
	return joined
}
