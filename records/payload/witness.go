package payload

import (
	"context"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
)

// A witness is a claim that stands in for a checksum, such as openQCD's plaquette.
type witness interface {
	fmt.Stringer
	Name() string
	Stripes() int
	Sum(source field.Source, stripe int) format.Share
	Judge(shares []format.Share) error
}

func witnessOf(format.Record, format.Stored) witness { return nil }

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
