package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
)

// chooseRecords opens each input, and puts a copy of each chosen record into the batch.
func chooseRecords(ctx context.Context, b *Batch) error {
	all, err := b.listRecords(ctx)
	if err != nil {
		return err
	}
	numbers, err := b.options.Records.OrAll(len(all)).Numbers(len(all))
	if err != nil {
		return err
	}
	fileExtents := b.extents
	b.extents = nil
	for _, n := range numbers {
		stored, err := b.inputs.record(all[n].pick)
		if err != nil {
			return err
		}
		if b.extents == nil && field.HasSites(stored.Description) {
			b.extents = stored.Extents
		}
		if fault := b.faultOf(stored, all[n].lostChecksum); fault == nil {
			b.chosen, b.Records = append(b.chosen, all[n].pick), append(b.Records, b.copyOf(all[n].pick, stored))
		} else if err := b.passOver(ctx, stored.Wrap(fault), len(all)); err != nil {
			return err
		}
	}
	if len(b.Records) == 0 && b.leftOut != nil {
		return b.nothingSaved()
	}
	if b.extents == nil {
		b.extents = fileExtents
	}
	switch {
	case b.extents == nil && b.leftOut != nil:
		return errs.Damagedf("%s: not written, because no intact record gives the lattice's extents: %v", b.Path, advice.GiveExtents)
	case b.extents == nil:
		return errs.Invalidf("%s: it has no field that gives the lattice's extents", b.from)
	}
	return nil
}

// A candidate is a record that may be chosen.
type candidate struct {
	pick
	// lostChecksum means that it has none, in a damaged file whose other records have.
	lostChecksum bool
}

func (b *Batch) listRecords(ctx context.Context) (all []candidate, err error) {
	b.from = b.inputs.paths[0]
	for n := range b.inputs.paths {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		file, err := b.inputs.file(n)
		if b.options.Salvage && errors.Is(err, errs.ErrDamaged) {
			b.leave(ctx, "left out: ", err)
			continue
		} else if err != nil {
			return nil, err
		}
		if err := b.admit(ctx, file); err != nil {
			return nil, err
		}
		if b.extents == nil {
			b.extents = file.Extents()
		}
		all = append(all, candidatesIn(file, n)...)
	}
	return all, nil
}

// admit refuses a damaged file, unless the user has said what to do with one.
func (b *Batch) admit(ctx context.Context, file *store.File) error {
	if !b.inputs.isBorrowed() {
		report.Note(ctx, file.Notes()...)
	}
	for _, damage := range file.Damage() {
		if !b.options.Salvage && !b.options.NoVerify {
			return fmt.Errorf("%w; add %v to save the intact records", damage, advice.OptionSalvage)
		}
		b.leave(ctx, "", damage)
	}
	if file.Pending() {
		report.Notef(ctx, "left out: the end of %s, which is an append that is not sealed", file.Name())
	}
	return nil
}

func candidatesIn(file *store.File, input int) []candidate {
	all, damaged := make([]candidate, file.NumRecords()), len(file.Damage()) > 0
	for n := range all {
		all[n] = candidate{pick{input, n}, damaged && !file.Record(n).Checkable}
	}
	if !slices.ContainsFunc(all, func(c candidate) bool { return !c.lostChecksum }) { // its writer stores none
		for n := range all {
			all[n].lostChecksum = false
		}
	}
	return all
}

// faultOf says why a record cannot be written, if its heading shows that.
func (b *Batch) faultOf(r *store.Record, lostChecksum bool) error {
	switch {
	case r.Kind == field.Opaque:
		return errs.Invalidf("it is opaque: %s", r.Reason)
	case lostChecksum && !b.options.NoVerify:
		return errs.Damagedf("its checksum is lost, so only %v would keep it", advice.OptionNoVerify)
	}
	_, err := field.Completed(r.Description, b.extents)
	return err
}

// passOver notes the fault of one among so many records and returns nil, if this is a salvage.
func (b *Batch) passOver(ctx context.Context, fault error, among int) error {
	switch {
	case b.options.Salvage:
		b.leave(ctx, "left out: ", fault)
		return nil
	case among > 1:
		return fmt.Errorf("%w; add %v to leave it out", fault, advice.OptionSalvage)
	}
	return fault
}

// leave notes what is left out, and remembers it for the exit status. Damage outranks any other fault.
func (b *Batch) leave(ctx context.Context, prefix string, fault error) {
	report.Notef(ctx, "%s%v", prefix, fault)
	if !errors.Is(b.leftOut, errs.ErrDamaged) {
		b.leftOut = fault
	}
}

// nothingSaved is the error of a salvage that has no record to show.
func (b *Batch) nothingSaved() error {
	if errors.Is(b.leftOut, errs.ErrDamaged) {
		return errs.Damagedf("%s: not written, because no record is intact", b.Path)
	}
	return errs.Invalidf("%s: not written, because no record could be saved", b.Path)
}

// copyOf returns the record that is a stored one, unchanged.
func (b *Batch) copyOf(p pick, stored *store.Record) Record {
	return Record{
		Description: stored.Description, Label: stored.Label(), storedSize: stored.Size(),
		Open: func(reading *Reading) (Content, error) {
			stored, err := b.inputs.record(p) // its file may have been closed since
			if err != nil {
				return Content{}, err
			}
			return reading.copy(stored)
		},
	}
}
