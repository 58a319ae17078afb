package convert

import (
	"fmt"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
)

// An Input opens a file. The conversion releases the Watch of each Index that it gets.
type Input func() (format.Index, error)

// maxOpen keeps a join of thousands of files within a small limit on descriptors.
const maxOpen = 16

// inputs keeps the first files open throughout, and of the others only the one in use.
type inputs struct {
	list    []Input
	first   [maxOpen]format.Index
	later   format.Index
	laterAt int
	counts  []int // the records in each file, when it was first opened; -1 if that failed
	records int
}

// index returns an input. Each must be asked for once, in order, before any is asked for again.
func (in *inputs) index(n int) (format.Index, error) {
	slot := &in.later
	if n < maxOpen {
		slot = &in.first[n]
	} else if in.laterAt != n {
		release(slot)
		in.laterAt = n
	}
	if *slot != nil {
		return *slot, nil
	}
	index, err := in.list[n]()
	if n == len(in.counts) {
		in.counts = append(in.counts, -1)
		if err == nil {
			in.counts[n], in.records = index.NumRecords(), in.records+index.NumRecords()
		}
	}
	if err != nil {
		return nil, err
	}
	*slot = index
	if index.NumRecords() < in.counts[n] {
		return nil, fmt.Errorf("%s: %w: it has fewer records than it had", index.Watch().Name(), errs.ErrChanged)
	}
	return index, nil
}

func (in *inputs) close() {
	for n := range in.first {
		release(&in.first[n])
	}
	release(&in.later)
}

func release(slot *format.Index) {
	if *slot != nil {
		(*slot).Watch().Release()
		*slot = nil
	}
}
