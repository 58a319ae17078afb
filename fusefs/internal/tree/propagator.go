package tree

import (
	"fmt"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/propagator"
	"github.com/qiofs/qiofs/records/store"
)

// propagatorArray is the derivation of the one array that a file's propagator is, whatever records hold it.
func propagatorArray(file *store.File, view field.View) (source, error) {
	p, err := propagator.In(file)
	if p == nil {
		return nil, err
	}
	return arrayOf(file, p.Description, view, p.Payload)
}

// BasisNotes warns if the tree's layout is a code's, but its fermions are not in that code's basis.
func (t *Tree) BasisNotes() []string {
	const enough = 100 // a file's fermions are alike
	file, view := t.File(), t.options.View
	for n := 0; view.Layout != "" && n < min(file.NumRecords(), enough); n++ {
		if d := file.Record(n).Description; field.HasSpin(d) && field.BasisNote(d, view) != "" {
			return []string{fmt.Sprintf("%s: %s", t.path, field.BasisNote(d, view))}
		}
	}
	return nil
}

// BasisNote implements Committed.
func (r *payloadReader) BasisNote() string { return field.BasisNote(r.field.description, r.field.view) }
