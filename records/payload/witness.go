package payload

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report"
)

// claimParts returns how many parts of a claimed sum there are to measure.
func (l *Ledger) claimParts() int64 {
	if l.witness == nil {
		return 0
	}
	return int64(l.witness.Stripes())
}

// measurePart fills the slot of a part of the claim, and marks in used that slot and the sections that it rests on.
func (l *Ledger) measurePart(ctx context.Context, part int64, used []bool) error {
	storages := make([]lattice.Storage, len(l.volumes))
	for n, v := range l.volumes {
		marking := *v
		marking.used, storages[n] = used, &marking
	}
	if used != nil {
		used[l.sections+part] = true
	}
	defer report.Advance(ctx, l.source.Size()/l.claimParts())
	return disk.Guard(func() error {
		epoch := l.watch.Epoch()
		l.enter(l.sections+part, l.witness.Sum(l.unpacked(l.stored.Source(storages)), int(part)), epoch)
		return nil
	})
}
