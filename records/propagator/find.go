package propagator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/store"
)

// maxRecords bounds the search, which a mount repeats after each change, and maxColors bounds the size of a site.
const maxRecords, maxColors = 1024, 64

// A NotWhole error says why records that look like a propagator are none.
type NotWhole struct {
	reason string
	// Columns means that their metadata calls them columns. Otherwise they may be any fermions.
	Columns bool
}

func (e *NotWhole) Error() string { return e.reason }

// Unwrap gives the error's class.
func (e *NotWhole) Unwrap() error { return errs.ErrInvalid }

func notWholef(format string, args ...any) error {
	return &NotWhole{reason: fmt.Sprintf(format, args...), Columns: true}
}

// In returns the propagator that a file holds, as [Among] does.
func In(file *store.File) (*Propagator, error) {
	records := make([]*store.Record, min(file.NumRecords(), maxRecords))
	for n := range records {
		records[n] = file.Record(n)
	}
	p, err := Among(records)
	if p != nil && file.NumRecords() > maxRecords {
		return nil, notWholef("it has more than %d records, and is not searched to its end", maxRecords)
	}
	// A lost record would move every later column to another's place.
	if damage := file.Damage(); p != nil && !p.InOnePiece() && len(damage) > 0 {
		return nil, fmt.Errorf("some of its columns may be lost or out of place: %w", damage[0])
	}
	return p, err
}

// Among returns the propagator that the records of one or more files hold. It returns
// nil and no error if nothing in them looks like one. It reads only metadata.
func Among(records []*store.Record) (*Propagator, error) {
	found := findings{isSource: map[*store.Record]bool{}}
	for _, r := range records {
		if err := found.add(r); err != nil {
			return nil, err
		}
	}
	p, err := found.propagator()
	if p == nil {
		return nil, err
	}
	for _, r := range records {
		xml, err := r.XML()
		if err != nil {
			return nil, err
		}
		if !slices.Contains(p.Records, r) && !found.isSource[r] && quark.ParseLabel(xml).Role != quark.Source {
			p.Others = append(p.Others, r)
		}
	}
	return p, nil
}

func (f *findings) propagator() (*Propagator, error) {
	switch {
	case len(f.wholes) > 1:
		return nil, &NotWhole{reason: fmt.Sprintf("%d records are each a whole propagator", len(f.wholes))}
	case len(f.wholes) == 1 && len(f.labelled) > 0:
		return nil, notWholef("there is a whole propagator in record %d, and there are labelled columns too", f.wholes[0].record.Number)
	case len(f.wholes) == 1:
		c := f.wholes[0]
		return &Propagator{Description: c.record.Description, Records: []*store.Record{c.record}, Writer: c.writer, Solve: c.solve}, nil
	case f.twoFlavours:
		return nil, notWholef("it has two flavours for each source")
	case len(f.labelled) > 0:
		ordered, err := byLabel(f.labelled)
		if err != nil {
			return nil, err
		}
		return fromCandidates(ordered)
	case len(f.unlabelled) > 0:
		return byPlace(f.unlabelled)
	}
	return nil, nil
}

func byLabel(candidates []candidate) ([]candidate, error) {
	spins, colors := Spins(candidates[0].record.Description), field.Holds(candidates[0].record.Description).Colors
	name := func(spin, color int) string {
		if spins == 1 {
			return fmt.Sprint("colour ", color)
		}
		return fmt.Sprint("spin ", spin, " and colour ", color)
	}
	ordered := make([]candidate, spins*colors)
	for _, c := range candidates {
		spin, color := c.label.Spin, c.label.Color
		if spins == 1 {
			spin = 0
		}
		if spin < 0 || spin >= spins || color < 0 || color >= colors {
			return nil, notWholef("the label of record %d names no source that a propagator has", c.record.Number)
		}
		if earlier := ordered[spin*colors+color].record; earlier != nil {
			return nil, notWholef("the column for %s is repeated, in records %d and %d", name(spin, color), earlier.Number, c.record.Number)
		}
		ordered[spin*colors+color] = c
	}
	if k := slices.IndexFunc(ordered, func(c candidate) bool { return c.record == nil }); k >= 0 {
		return nil, notWholef("the column for %s is missing: there are %d of %d", name(k/colors, k%colors), len(candidates), len(ordered))
	}
	return ordered, nil
}

// byPlace takes the columns in tmLQCD's order, in which colour is fastest.
func byPlace(candidates []candidate) (*Propagator, error) {
	first := candidates[0]
	if want := columnsOf(first.record.Description); len(candidates) != want {
		if !first.saidToBeColumn && len(candidates) <= want/2 {
			return nil, nil
		}
		reason := fmt.Sprintf("columns are missing: there are %d of %d", len(candidates), want)
		if len(candidates) > want {
			reason = fmt.Sprintf("there are %d columns without labels, and a propagator has %d", len(candidates), want)
		}
		return nil, &NotWhole{reason: reason, Columns: first.saidToBeColumn && len(candidates) > 1}
	}
	numbered, err := sortByFileName(candidates)
	if err != nil {
		return nil, err
	}
	p, err := fromCandidates(candidates)
	if err == nil {
		p.ByFileNames, p.InOrderGiven = numbered, !numbered && first.record.File() != candidates[len(candidates)-1].record.File()
	}
	return p, err
}

func fromCandidates(ordered []candidate) (*Propagator, error) {
	// Where a file was split, only one part may still tell of the solve.
	first := ordered[max(0, slices.IndexFunc(ordered, func(c candidate) bool { return c.solve.Kappa != 0 }))]
	p := &Propagator{Writer: first.writer, Solve: first.solve}
	for _, c := range ordered {
		if err := c.differsFrom(first); err != nil {
			return nil, notWholef("%s and %s are not columns of one propagator: %v", first.record.Label(), c.record.Label(), err)
		}
		if !slices.Contains(p.Records, c.record) {
			p.Records = append(p.Records, c.record)
		}
		p.columns, p.Sources = append(p.columns, c.column), append(p.Sources, c.source)
	}
	if slices.ContainsFunc(p.Sources, func(r *store.Record) bool { return r == nil || Unlike(r.Description, p.Sources[0].Description) != nil }) {
		p.Sources = nil
	}
	whole, err := p.Assemble(Describe)
	p.Description = whole.Description
	return p, err
}

func (c candidate) differsFrom(first candidate) error {
	switch {
	case c.solve.Kappa != 0 && (c.solve.Kappa != first.solve.Kappa || c.solve.TwistedMass != first.solve.TwistedMass):
		return errors.New("their masses differ")
	case c.gauge != first.gauge && c.gauge != "" && first.gauge != "":
		return errors.New("their gauge fields differ")
	}
	return Unlike(c.record.Description, first.record.Description)
}

// Unlike says why the vectors of two records cannot stand side by side, if they cannot.
func Unlike(a, b field.Description) error {
	heldA, heldB, boxA, boxB := field.Holds(a), field.Holds(b), field.BoxOf(a), field.BoxOf(b)
	switch {
	case heldA.Content != heldB.Content || heldA.Colors != heldB.Colors:
		return errors.New("their sites differ in shape")
	case a.Kind != b.Kind || !slices.Equal(a.Extents, b.Extents) || !slices.Equal(boxA.Lower, boxB.Lower) || !slices.Equal(boxA.Upper, boxB.Upper):
		return errors.New("they have different sites")
	case a.Basis != b.Basis || a.SourceBasis != b.SourceBasis:
		return errors.New("their gamma bases differ")
	}
	return nil
}

// IsVector reports whether a record holds fermions, whether Dirac, staggered or coarse.
func IsVector(d field.Description) bool {
	content := field.Holds(d).Content
	return content == field.DiracFermion || content == field.ColorVector || content == field.CoarseVector
}
