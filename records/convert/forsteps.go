package convert

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
)

// SetExtents is for a Step that has put the records on another lattice.
func (b *Batch) SetExtents(extents lattice.Extents) { b.extents = extents }

// Float returns the bits that the options ask for, or 0. A Step that does arithmetic should widen first.
func (b *Batch) Float() int { return b.options.Float }

// Pass returns the context for a pass over total bytes that has to come before the record is written.
func (r *Reading) Pass(total int64) context.Context { return r.pass(r.unspent/2, total) }

// BadOptionsf returns an error of the class ErrOptions.
func BadOptionsf(format string, args ...any) error { return badOptionsf(format, args...) }

// Note keeps a note until the new file is whole, so that a refusal comes alone.
func (b *Batch) Note(text string) { b.done = append(b.done, text) }
