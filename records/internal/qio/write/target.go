package write

import (
	"iter"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

// A target is what decides how records are laid out in one file or set: its packaging, its lattice and its site lists.
type target struct {
	name      string
	packaging packing.Packaging
	dialect   format.Dialect
	extents   lattice.Extents
	// lists give the ranks of each volume's sites, under disk.Guard. A file in rank order has none.
	lists []iter.Seq[int64]
	// layout, if it is known, is the order of all the lists together.
	layout *lattice.Layout

	counts map[string][]int64 // by box, how many of its sites each volume has
}

// isListed reports whether the site lists say where a record's sites go.
func (t *target) isListed(d field.Description) bool { return t.lists != nil && field.HasSites(d) }

// ranksIn returns the ranks of the record's sites that a volume holds, in stored order. Run it under disk.Guard.
func (t *target) ranksIn(volume int, box *lattice.Layout) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		all := box.Sites() == t.extents.Volume()
		for rank := range t.lists[volume] {
			if (all || holds(box, rank)) && !yield(rank) {
				return
			}
		}
	}
}

func holds(box *lattice.Layout, rank int64) bool {
	_, inside := box.Position(rank)
	return inside
}

// lengthsOf returns how many bytes of a record each volume holds.
func (t *target) lengthsOf(d field.Description) ([]int64, error) {
	if !t.isListed(d) {
		return []int64{d.Size()}, nil
	}
	counts, err := t.countSites(d)
	lengths := make([]int64, len(counts))
	for v, count := range counts {
		lengths[v] = count * int64(d.SiteSize())
	}
	return lengths, err
}

func (t *target) countSites(d field.Description) ([]int64, error) {
	if t.layout != nil && d.Kind == field.Field {
		return slices.Repeat([]int64{t.layout.Sites() / int64(len(t.lists))}, len(t.lists)), nil
	}
	key := field.BoxOf(d).String()
	if counts, known := t.counts[key]; known {
		return counts, nil
	}
	box, err := field.LayoutOf(d, field.StoredView)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(t.lists))
	if err := disk.Guard(func() error {
		for v := range t.lists {
			for range t.ranksIn(v, box) {
				counts[v]++
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if t.counts == nil {
		t.counts = map[string][]int64{}
	}
	t.counts[key] = counts
	return counts, nil
}
