// Package propagator finds a whole propagator among records, in any of its forms,
// and makes one field of it.
//
// Chroma keeps a propagator as one record. MILC and tmLQCD keep its columns, each
// of which is the solution for one spin β and colour b of the source. A site of
// the whole is P[α][β][a][b] = ψ_βb[α][a], or P[a][b] = ψ_b[a] if it is staggered.
package propagator

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/qiofs/qiofs/codec/quark"
	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/payload"
	"github.com/qiofs/qiofs/records/store"
)

// A Propagator is one that some records hold. Its Description is that of the whole.
type Propagator struct {
	field.Description
	// Records hold it. Others are those among which it was found that are neither its own nor sources.
	Records, Others []*store.Record
	// Sources has each column's source, if the file pairs them.
	Sources []*store.Record
	Writer  quark.Writer
	Solve   quark.Solve
	// Columns without labels, in several files, go ByFileNames if those number them, and else InOrderGiven.
	ByFileNames, InOrderGiven bool

	columns []column // the source's spin is slowest; nil if it is in one piece
}

// A column is a record, or one of the vectors that a record holds.
type column struct {
	record *store.Record
	vector int
}

// Staggered reports whether the propagator has no spin.
func (p *Propagator) Staggered() bool { return !field.HasSpin(p.Description) }

// Columns returns how many columns it has.
func (p *Propagator) Columns() int { return columnsOf(p.Description) }

// InOnePiece reports whether one record holds it, with all its indices on each site.
func (p *Propagator) InOnePiece() bool { return p.columns == nil }

// Form says how the records hold it.
func (p *Propagator) Form() string {
	switch {
	case p.InOnePiece():
		return "one record"
	case len(p.Records) == 1:
		return fmt.Sprintf("one record of %d columns", len(p.columns))
	}
	return fmt.Sprintf("%d columns", len(p.columns))
}

// SameForm reports whether two propagators and their sources lie in the same places of their files.
func (p *Propagator) SameForm(q *Propagator) bool {
	sourcesAlike := slices.EqualFunc(p.Sources, q.Sources, func(a, b *store.Record) bool {
		return a.Kind == b.Kind && reflect.DeepEqual(a.Box, b.Box) && slices.Equal(a.Shape, b.Shape)
	})
	return sourcesAlike && p.Records[0].File().NumRecords() == q.Records[0].File().NumRecords() && p.Records[0].Number == q.Records[0].Number &&
		slices.EqualFunc(p.columns, q.columns, func(a, b column) bool { return a.record.Number == b.record.Number && a.vector == b.vector })
}

// An Opener gives a record's sites.
type Opener func(*store.Record) (field.Source, error)

// Assemble returns the whole propagator.
func (p *Propagator) Assemble(open Opener) (field.Source, error) {
	if p.InOnePiece() {
		return open(p.Records[0])
	}
	firstVector, count := map[*store.Record]int{}, 0
	for _, r := range p.Records {
		firstVector[r], count = count, count+field.Holds(r.Description).Count
	}
	vectors := make([]int, len(p.columns))
	for k, c := range p.columns {
		vectors[k] = firstVector[c.record] + c.vector
	}
	return assemble(p.Records, vectors, open)
}

// AssembleSources returns the Sources, as a field of the propagator's shape.
func (p *Propagator) AssembleSources(open Opener) (field.Source, error) {
	vectors := make([]int, len(p.Sources))
	for k := range vectors {
		vectors[k] = k
	}
	return assemble(p.Sources, vectors, open)
}

func assemble(records []*store.Record, columns []int, open Opener) (_ field.Source, err error) {
	sources := make([]field.Source, len(records))
	for n, r := range records {
		if sources[n], err = open(r); err != nil {
			return field.Source{}, err
		}
	}
	return fromVectors(Join(sources), columns)
}

// Describe is the Opener that reads nothing, and gives a Source without Storage.
func Describe(r *store.Record) (field.Source, error) {
	return field.Source{Description: r.Description}, nil
}

// Open is Assemble for a reader. What it reads counts only after the verdict of each ledger.
func (p *Propagator) Open() (_ field.Source, ledgers []*payload.Ledger, err error) {
	source, err := p.Assemble(func(r *store.Record) (field.Source, error) {
		ledger, err := r.Ledger()
		if err != nil {
			return field.Source{}, err
		}
		ledgers = append(ledgers, ledger)
		return ledger.Source(), nil
	})
	return source, ledgers, err
}

// Payload shows the whole propagator in a view. It gives no byte before the verdict on all its records.
func (p *Propagator) Payload(view field.View) (*payload.Payload, error) {
	source, ledgers, err := p.Open()
	if err != nil {
		return nil, err
	}
	return payload.New(source, view, ledgers...)
}

func columnsOf(d field.Description) int { return Spins(d) * field.Holds(d).Colors }

// Spins returns the length of a spin index, which is 1 for what is staggered.
func Spins(d field.Description) int {
	switch {
	case field.HasSpin(d):
		return spin.Spins
	case field.Holds(d).Content == field.CoarseVector:
		return 2
	}
	return 1
}
