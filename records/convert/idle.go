package convert

import (
	"context"
	"slices"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// noteIdleOptions names the options that ask for what is so already.
func noteIdleOptions(ctx context.Context, b *Batch) error {
	o := b.options
	var bits, rows []int
	for _, r := range b.Records {
		if bitsOf(r.Description) != 0 {
			bits = append(bits, bitsOf(r.Description))
		}
		if links, is := field.LinksOf(r.Description); is {
			rows = append(rows, links.Rows)
		}
	}
	if slices.Equal(slices.Compact(bits), []int{o.Float}) {
		report.Notef(ctx, "%v had no effect: the numbers have %d bits already", advice.OptionFloat, o.Float)
	}
	// A file of one field has whole links unless it is told otherwise.
	if slices.Equal(slices.Compact(rows), []int{o.Rows}) && !b.format.Writing.OneField {
		report.Notef(ctx, "%v had no effect: the links have %d rows already", advice.OptionRows, o.Rows)
	}
	return nil
}

// refuseIdleOptions fails where the output would not be what an option asks for, since
// there is nothing that it applies to.
func refuseIdleOptions(_ context.Context, b *Batch) error {
	o, reading := b.options, b.inputs.reading
	none := func(is func(Record) bool) bool { return !slices.ContainsFunc(b.Records, is) }
	const noLinks = "%v would have no effect: no record is a gauge field"
	switch {
	case o.Float != 0 && none(func(r Record) bool { return bitsOf(r.Description) != 0 }):
		return BadOptionsf("%v would have no effect: no record holds floating-point numbers", advice.OptionFloat)
	case o.Rows != 0 && none(isLinks):
		return BadOptionsf(noLinks, advice.OptionRows)
	case o.Reunitarize && none(isLinks):
		return BadOptionsf(noLinks, advice.OptionReunitarize)
	case o.WantsILDG() && none(func(r Record) bool { return field.FitsILDG(r.Description) }):
		return BadOptionsf("%v, %v and the ending %s ask for ILDG, but no record is a gauge field in four dimensions: add %v if one is",
			advice.OptionILDG, advice.OptionLFN, ildgEnding, advice.OptionGauge)
	case reading.Type == store.GaugeType && b.inputs.isBorrowed(): // they describe other files of an ensemble
	case reading.WordSize != 0 && !b.inputs.usedWordSize && !none(func(r Record) bool { return r.Element.Word().Size() != reading.WordSize }):
		return BadOptionsf("%v would have no effect, as it only describes an input that lacks metadata: %v changes the precision",
			advice.OptionWordSize, advice.OptionFloat)
	case reading.Extents != nil && !b.inputs.usedExtents && !slices.Equal(reading.Extents, b.extents):
		return BadOptionsf("%v would have no effect, as it only describes an input that lacks metadata: %v and %v change the extents",
			advice.OptionExtents, advice.OptionTile, advice.OptionTimes)
	}
	return nil
}
