package convert

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

// takeTimes makes a lattice of some time slices.
func takeTimes(_ context.Context, b *Batch) error {
	view := field.View{Time: b.options.Times}
	if view.Time == (field.TimeRange{}) {
		return nil
	}
	shown, err := field.Description{Extents: b.extents}.In(view)
	if err != nil {
		return errs.Invalidf("%s: %v: %w", b.from, advice.OptionTimes, err)
	}
	return b.resize(advice.OptionTimes, shown.Extents, func(s field.Source) (field.Source, error) {
		if s.Kind == field.Half {
			return s, errs.Invalidf("%v is not for a half record, whose parity could change", advice.OptionTimes)
		}
		return field.Converted(s, view)
	})
}

// resize puts the batch on another lattice, to which change takes each field.
func (b *Batch) resize(option advice.Advice, extents lattice.Extents, change func(field.Source) (field.Source, error)) error {
	if !slices.ContainsFunc(b.Records, func(r Record) bool { return field.HasSites(r.Description) }) {
		return BadOptionsf("%v would have no effect: no record is a field", option)
	}
	old := b.extents
	if slices.Equal(extents, old) {
		return nil
	}
	b.extents, b.XML = extents, b.withoutClaims(b.XML)
	return b.each(func(r Record) (Record, error) {
		if !field.HasSites(r.Description) {
			return r, nil
		}
		r, err := r.WithSites(change)
		return r.Then(func(reading *Reading, c *Content) error {
			for d, conjugated := range c.gParity {
				if conjugated && old[d] != extents[d] {
					return errs.Invalidf("%v would break its G-parity boundary in %c", option, "xyzt"[d])
				}
			}
			return dropStale(reading, c)
		}), err
	})
}
