package physics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/measure"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// A Difference is the place where two records differ most. Of several such, it is the first.
type Difference struct {
	Records [2]int // the number of each in its file
	// Largest is the magnitude of the difference. It is +Inf where a number that is not finite meets another number.
	Largest float64
	// Site holds the coordinates, x first, and Index the place within the site,
	// slowest axis first. Both are nil if the records are equal.
	Site, Index []int
	// NotFinite counts the numbers that are the same infinity, or NaN, in both. They count as equal.
	NotFinite int64
	// Opaque means that only bytes could be compared. Largest is then 0 or +Inf.
	Opaque bool
	// Propagators means that two were compared as wholes, whatever records hold them. Index is then α, β, a, b.
	Propagators bool
	// Sources means that the records are sources beside two propagators, and no part of them.
	Sources bool
}

// Diff compares the records of two files in pairs, by their numbers alone: not by
// format, order, precision, stored rows, gamma basis or metadata. Two propagators
// in different forms are compared as wholes. It fails if anything is left
// uncompared or is damaged, and then also returns the differences so far.
// If only is not nil, it names the one record of each file to compare.
func Diff(ctx context.Context, a, b *store.File, only *[2]int) ([]Difference, error) {
	ctx, finish := report.Begin(ctx, a.Name(), a.PayloadSize())
	defer finish()
	if only != nil {
		for i, file := range []*store.File{a, b} {
			if n := only[i]; n < 0 || n >= file.NumRecords() {
				return nil, fmt.Errorf("%s: %w", file.Name(), errs.NoRecord(n, file.NumRecords()))
			}
		}
		return appendDifference(ctx, nil, a.Record(only[0]), b.Record(only[1]))
	}
	p, q := propagatorsIn(a, b)
	if p != nil && !pairOff(p, q) {
		d, err := diffPropagators(ctx, p, q)
		if err != nil {
			return nil, err
		}
		return []Difference{d}, nil
	}
	var differences []Difference
	var err error
	for n := 0; n < min(a.NumRecords(), b.NumRecords()) && err == nil; n++ {
		differences, err = appendDifference(ctx, differences, a.Record(n), b.Record(n))
	}
	for n := range differences {
		differences[n].Sources = isSource(p, n)
	}
	switch damage := slices.Concat(a.Damage(), b.Damage()); {
	case len(damage) > 0 && ctx.Err() == nil:
		err = damage[0]
	case err != nil:
	case a.NumRecords() != b.NumRecords():
		err = errs.Invalidf("%s has %s, but %s has %d; %v", a.Name(), english.Plural(a.NumRecords(), "record", ""), b.Name(), b.NumRecords(), advice.ChoosePair)
	case a.NumRecords() == 0:
		err = errors.New("neither file has a record to compare")
	}
	return differences, err
}

func appendDifference(ctx context.Context, list []Difference, a, b *store.Record) ([]Difference, error) {
	d, err := DiffRecords(ctx, a, b)
	if err != nil {
		return list, err
	}
	return append(list, d), nil
}

// DiffRecords compares two records, and verifies both.
func DiffRecords(ctx context.Context, r, other *store.Record) (Difference, error) {
	a, err := r.Ledger()
	if err != nil {
		return Difference{}, err
	}
	b, err := other.Ledger()
	if err != nil {
		return Difference{}, err
	}
	first, second := side{r.Label(), a.Source(), []*payload.Ledger{a}}, side{other.Label(), b.Source(), []*payload.Ledger{b}}
	opaque := r.Kind == field.Opaque || other.Kind == field.Opaque
	if opaque {
		if r.Kind != other.Kind || r.Size() != other.Size() {
			return Difference{}, errs.Invalidf("%s and %s cannot be compared, as one is opaque: to give it a shape, %v", r.Label(), other.Label(), advice.GiveExtentsAndPrecision)
		}
		first.Kind, second.Kind = field.Global, field.Global
	}
	d, err := compare(ctx, first, second)
	if opaque && d.Largest > 0 {
		d.Largest = math.Inf(1)
	}
	d.Records, d.Opaque = [2]int{r.Number, other.Number}, opaque
	return d, err
}

// A side is one of two fields that are compared, and the Ledgers of the records that hold it.
type side struct {
	name string
	field.Source
	ledgers []*payload.Ledger
}

func (s side) input() measure.Input {
	return measure.Input{Source: s.Source, Fill: func(dst []byte, read func()) error { return payload.FillThrough(s.ledgers, dst, read) }}
}

// compare verifies both sides too. It turns b to the basis of a, where both are known.
func compare(ctx context.Context, a, b side) (_ Difference, err error) {
	switch {
	case a.Basis == b.Basis || !field.HasSpin(a.Description) || !field.HasSpin(b.Description):
	case a.Basis == "" || b.Basis == "":
		unknown := a.name
		if b.Basis == "" {
			unknown = b.name
		}
		report.Notef(ctx, "%s: its gamma basis is not known, so the numbers are compared as they are stored. If it is not %s, %v",
			unknown, cmp.Or(a.Basis, b.Basis), advice.GiveStoredBasis)
	default:
		if b.Source, err = field.InBasis(field.WithFloat(b.Source, 64), a.Basis); err != nil {
			return Difference{}, fmt.Errorf("%s: %w", b.name, err)
		}
	}
	found, err := measure.Compare(ctx, a.input(), b.input())
	if errors.Is(err, errs.ErrInvalid) {
		err = fmt.Errorf("%s and %s cannot be compared: %w", a.name, b.name, err)
	}
	for _, ledger := range slices.Concat(a.ledgers, b.ledgers) {
		if err == nil {
			err = ledger.Await(ctx)
		}
	}
	if err != nil {
		return Difference{}, err
	}
	return Difference{Largest: found.Largest, Site: found.Site, Index: found.Index, NotFinite: found.NotFinite}, nil
}
