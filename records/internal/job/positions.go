package job

import (
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// positions returns where a node's sites are stored, or nil if the file is in rank
// order. It reads site lists only until it has found them all, and starts with the
// node's own volume. So in a set that was made for this grid it opens no other.
func (s *session) positions(node int, box lattice.Box) (func(rank int64) int64, error) {
	d, volumes := s.plan.Description, s.plan.Reservation.Volumes
	if volumes[0].ListWidth == 0 || !field.HasSites(d) {
		return nil, nil
	}
	block, err := lattice.NewBoxLayout(d.Extents, box)
	if err != nil {
		return nil, err
	}
	record, err := lattice.NewBoxLayout(d.Extents, field.BoxOf(d))
	if err != nil {
		return nil, err
	}
	starts := make([]int64, len(volumes)+1)
	for v, volume := range volumes {
		starts[v+1] = starts[v] + volume.Length/int64(d.SiteSize())
	}
	table, missing := make([]int64, block.Sites()), block.Sites()
	for i := 0; i < len(volumes) && missing > 0; i++ {
		v := (node + i) % len(volumes)
		ranks, err := s.plan.Reservation.SiteList(s.dir(), v)
		if err != nil {
			return nil, err
		}
		next := starts[v]
		for _, rank := range ranks {
			if n, mine := block.Position(rank); mine {
				table[n] = next
				missing--
			}
			if _, stored := record.Position(rank); stored {
				next++
			}
		}
	}
	if missing != 0 {
		return nil, fmt.Errorf("%w: its site lists no longer have the sites of node %d", errs.ErrChanged, node)
	}
	return func(rank int64) int64 {
		n, _ := block.Position(rank)
		return table[n]
	}, nil
}
