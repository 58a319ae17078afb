package payload

import (
	"context"
	"sort"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/fault"
)

// A section is small enough to stay in the processor's cache from its sum to its translation.
const sectionSize = 512 << 10

// A slot holds the share of a section, or a part of a claim.
type slot struct {
	epoch atomic.Int64 // of the Ledger, when it was last summed; 0 if never
	share format.Share
}

func (s *slot) isSummed() bool { return s.epoch.Load() != 0 }

// A volume is a record's bytes in one file, as Storage that sums what it is asked for.
type volume struct {
	ledger  *Ledger
	number  int
	first   int64 // the number of its first section in the Ledger
	span    disk.Span
	storage lattice.Storage
	used    []bool // if not nil, it marks the sections that are asked for
}

// end returns the number after that of its last section.
func (v *volume) end() int64 { return v.first + (v.span.Length+sectionSize-1)/sectionSize }

func (l *Ledger) volumeOf(section int64) *volume {
	return l.volumes[sort.Search(len(l.volumes), func(i int) bool { return l.volumes[i].end() > section })]
}

// Fetch implements lattice.Storage.
func (v *volume) Fetch(dst []byte, m lattice.Move) {
	if m.Count == 0 || m.Size == 0 {
		return
	}
	siteSize := int64(v.ledger.stored.SiteSize)
	first, stride := m.Position*siteSize+int64(m.Skip), m.Step*siteSize
	end := first + (m.Count-1)*stride + int64(m.Size)
	if first < 0 || end > v.span.Length {
		fault.Raise(errs.Damagedf("%s: a site is looked for outside the data", v.ledger.options.Label))
	}
	epoch := v.ledger.epoch()
	if stride <= sectionSize {
		v.sumRange(first, end, epoch)
	} else { // whole sections lie between the sites
		for at := first; at < end; at += stride {
			v.sumRange(at, at+int64(m.Size), epoch)
		}
	}
	v.storage.Fetch(dst, m)
}

// sumRange sums the sections of a range of bytes, unless that was done in this epoch.
func (v *volume) sumRange(from, to, epoch int64) {
	for n := v.first + from/sectionSize; (n-v.first)*sectionSize < to; n++ {
		if v.ledger.slots[n].epoch.Load() < epoch {
			v.sum(n)
		}
		if v.used != nil {
			v.used[n] = true
		}
	}
}

func (v *volume) lengthOf(section int64) int64 {
	return min(sectionSize, v.span.Length-(section-v.first)*sectionSize)
}

// sum enters a section's share in the Ledger. Like Fetch, it fails by fault.Raise.
func (v *volume) sum(section int64) {
	epoch, offset := v.ledger.epoch(), (section-v.first)*sectionSize
	v.span.Use(offset, v.lengthOf(section), func(data []byte) {
		v.ledger.enter(section, v.ledger.stored.Digest.Sum(v.number, offset, data), epoch)
	})
}

// claimParts returns how many parts of a claimed sum there are to measure.
func (l *Ledger) claimParts() int64 {
	if l.witness == nil {
		return 0
	}
	return int64(l.witness.Stripes)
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
		epoch := l.epoch()
		l.enter(l.sections+part, l.witness.Sum(l.unpacked(l.stored.Source(storages)), int(part)), epoch)
		return nil
	})
}
