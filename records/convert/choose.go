package convert

import (
	"context"
	"errors"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
)

// A pick is one record of one input.
type pick struct {
	input, record int
	// suspect means that it has no checksum, in a damaged file whose other records have.
	suspect bool
}

// A choice is the records that are to be written, in order.
type choice struct {
	picks []pick
	// extents are the output's: those of the first record that has sites, or else of the first file.
	extents lattice.Extents
}

// label names a record in a message.
func label(index format.Index, record int) string {
	return fmt.Sprintf("%s: record %d", index.Watch().Name(), record)
}

// choose finds every fault that needs no payload read, so that it comes at once and not after an hour.
func (c *conversion) choose() (choice, error) {
	all, fileExtents, err := c.survey()
	if err != nil {
		return choice{}, err
	}
	numbers, err := c.Choose(len(all))
	if err != nil {
		return choice{}, err
	}
	var chosen choice
	var total int64
	for _, n := range numbers {
		index, err := c.inputs.index(all[n].input)
		if err != nil {
			return choice{}, err
		}
		h := index.Record(all[n].record).Heading()
		if chosen.extents == nil && field.HasSites(h.Description) {
			chosen.extents = h.Extents
		}
		if err := c.check(h, all[n].suspect, chosen.extents); err == nil {
			chosen.picks, total = append(chosen.picks, all[n]), total+h.Size()
		} else if err := c.passOver(fmt.Errorf("%s: %w", label(index, all[n].record), err)); err != nil {
			return choice{}, err
		}
	}
	if chosen.extents == nil {
		chosen.extents = fileExtents
	}
	if c.Expect != nil {
		c.Expect(total)
	}
	return chosen, nil
}

// survey opens each input and lists all the records.
func (c *conversion) survey() (all []pick, extents lattice.Extents, err error) {
	for n := range c.inputs.list {
		if err := context.Cause(c.ctx); err != nil {
			return nil, nil, err
		}
		index, err := c.inputs.index(n)
		if c.Salvage && errors.Is(err, errs.ErrDamaged) {
			c.leave(err, "left out: ")
			continue
		} else if err != nil {
			return nil, nil, err
		}
		summary := index.Summary()
		for _, damage := range summary.Damage {
			if !c.Salvage && !c.NoVerify {
				return nil, nil, fmt.Errorf("%w; add --salvage to save the intact records", damage)
			}
			c.leave(damage, "")
		}
		if summary.Pending {
			c.report.notef("left out: the end of %s, which is an append that is not sealed", index.Watch().Name())
		}
		if extents == nil {
			extents = summary.Extents
		}
		all = append(all, picksOf(index, n)...)
	}
	return all, extents, nil
}

func picksOf(index format.Index, input int) []pick {
	picks, damaged, someCheckable := make([]pick, index.NumRecords()), len(index.Summary().Damage) > 0, false
	checkable := func(record int) bool { return index.Record(record).Heading().Checkable }
	for record := 0; damaged && !someCheckable && record < len(picks); record++ {
		someCheckable = checkable(record)
	}
	for record := range picks {
		picks[record] = pick{input, record, someCheckable && !checkable(record)}
	}
	return picks
}

func (c *conversion) check(h format.Heading, suspect bool, extents lattice.Extents) error {
	if h.Kind == field.Opaque {
		return unusable{errs.Invalidf("it is opaque: %s", h.Reason)}
	}
	if suspect && !c.NoVerify {
		return errs.Damagedf("its checksum is lost, so only --no-verify would keep it")
	}
	if field.HasSites(h.Description) {
		if _, err := field.Completed(h.Description, extents); err != nil {
			return unusable{err}
		}
	}
	_, err := c.reshape(field.Source{Description: h.Description})
	return err
}
