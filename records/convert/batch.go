package convert

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// A Step changes a batch, or refuses it.
type Step func(context.Context, *Batch) error

// A Batch is all that is to go into one new file. Steps may change its exported fields.
type Batch struct {
	Path    string
	Records []Record
	// XML is the user's metadata for the file, or nil.
	XML     []byte
	Dialect format.Dialect
	// Code is the usual name of the code that is to read the file, or "".
	Code string

	options Options
	format  format.Format
	// formatAsked means that an option or the path's ending chose the format.
	formatAsked bool
	// replaces and amongMany are as in format.Target.
	replaces, amongMany bool
	extents             lattice.Extents // of the new file

	inputs *inputs
	from   string  // the first input's name
	origin *origin // of the first chosen record
	chosen []pick
	// leftOut is the error of the first thing that a salvage passed over.
	leftOut error
	// unkept has the types of the inputs' frames that the new file lacks so far.
	unkept   map[string]bool
	notes    report.Tally
	done     []string // what Steps have to say once the file is whole
	cleanUps []func()
}

// Stored returns the chosen records as their files hold them, and keeps all those files open.
func (b *Batch) Stored() ([]*store.Record, error) {
	b.inputs.keepAll = true
	records := make([]*store.Record, len(b.chosen))
	for n, p := range b.chosen {
		var err error
		if records[n], err = b.inputs.record(p); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// SetExtents is for a Step that has put the records on another lattice.
func (b *Batch) SetExtents(extents lattice.Extents) { b.extents = extents }

// Float returns the bits that the options ask for, or 0. A Step that does arithmetic should widen first.
func (b *Batch) Float() int { return b.options.Float }

// Note keeps a note until the new file is whole, so that a refusal comes alone.
func (b *Batch) Note(text string) { b.done = append(b.done, text) }

// Defer has cleanUp called when the conversion ends.
func (b *Batch) Defer(cleanUp func()) { b.cleanUps = append(b.cleanUps, cleanUp) }

func (b *Batch) close() {
	for _, cleanUp := range b.cleanUps {
		cleanUp()
	}
	b.inputs.close()
}

// each puts in the place of each record what change makes of it.
func (b *Batch) each(change func(Record) (Record, error)) (err error) {
	for n := 0; n < len(b.Records) && err == nil; n++ {
		b.Records[n], err = change(b.Records[n])
	}
	return err
}
