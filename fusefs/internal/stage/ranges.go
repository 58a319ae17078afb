package stage

import "github.com/qiofs/qiofs/lattice"

// ranges is the bytes of a file that were written.
type ranges struct{ covered lattice.Coverage }

func (r *ranges) add(from, to int64) { r.covered.Add(from, to) }

func (r *ranges) below(limit int64) ranges { return ranges{r.covered.Below(limit)} }

// gap returns the first range from start up to end that was not written. It is empty if there is none.
func (r *ranges) gap(start, end int64) (from, to int64) {
	from = start
	if first, last, found := r.covered.Next(start); found && first <= start {
		from = last
	}
	if from >= end {
		return 0, 0
	}
	if next, _, found := r.covered.Next(from); found {
		return from, min(next, end)
	}
	return from, end
}
