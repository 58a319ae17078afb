package write

import (
	"iter"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

// A target is what a file or set demands of the records that go into it.
type target struct {
	name      string
	packaging packing.Packaging
	dialect   format.Dialect
	extents   lattice.Extents
	// lists give the ranks of each volume's sites, under a guard. A file in rank order has none.
	lists []iter.Seq[int64]
	// layout, if it is known, is the order of all the lists together.
	layout *lattice.Layout

	counts map[string][]int64 // by box, how many of its sites each volume has
}

// isListed reports whether the site lists say where a record's sites go.
func (t *target) isListed(d field.Description) bool { return t.lists != nil && field.HasSites(d) }

// ranksIn returns the ranks of the record's sites that a volume holds, in stored order. It needs a guard.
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

// positionsOf returns where each of a record's sites is stored, counted through
// all the volumes. It returns nil if they are in rank order.
func (t *target) positionsOf(d field.Description) (func(rank int64) int64, error) {
	if !t.isListed(d) {
		return nil, nil
	}
	if t.layout != nil && d.Kind == field.Field {
		return func(rank int64) int64 { position, _ := t.layout.Position(rank); return position }, nil
	}
	box, err := field.LayoutOf(d, field.StoredView)
	if err != nil {
		return nil, err
	}
	positions, next := make([]int64, box.Sites()), int64(0)
	return func(rank int64) int64 { n, _ := box.Position(rank); return positions[n] }, disk.Guard(func() error {
		for v := range t.lists {
			for rank := range t.ranksIn(v, box) {
				n, _ := box.Position(rank)
				positions[n] = next
				next++
			}
		}
		return nil
	})
}
