package payload

import (
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/system/fault"
)

// A section is small enough to stay in the processor's cache from its sum to its translation.
const sectionSize = 512 << 10

type section struct {
	epoch atomic.Int64 // of the Watch, when the section was last summed; 0 if never
	share format.Share
}

// A part is a record's bytes in one volume, as Storage that sums what it is asked for.
type part struct {
	ledger   *Ledger
	number   int
	span     disk.Span
	storage  lattice.Storage
	siteSize int64
	sections []section
}

func newPart(l *Ledger, number int, span disk.Span) *part {
	return &part{
		ledger: l, number: number, span: span, storage: span.Storage(l.stored.SiteSize), siteSize: int64(l.stored.SiteSize),
		sections: make([]section, (span.Length+sectionSize-1)/sectionSize),
	}
}

// Fetch implements lattice.Storage.
func (p *part) Fetch(dst []byte, m lattice.Move) {
	if m.Count == 0 || m.Size == 0 {
		return
	}
	first, stride := m.Position*p.siteSize+int64(m.Skip), m.Step*p.siteSize
	end := first + (m.Count-1)*stride + int64(m.Size)
	if first < 0 || end > p.span.Length {
		fault.Raise(errs.Damagedf("%s: a site is looked for outside the data", p.ledger.options.Label))
	}
	epoch := p.ledger.watch.Epoch()
	if stride <= sectionSize {
		p.vouchFor(first, end, epoch)
	} else { // whole sections lie between the sites
		for at := first; at < end; at += stride {
			p.vouchFor(at, at+int64(m.Size), epoch)
		}
	}
	p.storage.Fetch(dst, m)
}

// vouchFor sums the sections of a range, unless that was done since the file last changed.
func (p *part) vouchFor(first, end, epoch int64) {
	for n := first / sectionSize; n*sectionSize < end; n++ {
		if p.sections[n].epoch.Load() < epoch {
			p.sum(n)
		}
	}
}

func (p *part) sectionLength(n int64) int64 { return min(sectionSize, p.span.Length-n*sectionSize) }

// sum needs a guard.
func (p *part) sum(n int64) {
	epoch := p.ledger.watch.Epoch()
	p.span.Use(n*sectionSize, p.sectionLength(n), func(data []byte) {
		p.ledger.enter(&p.sections[n], p.ledger.stored.Digest.Sum(p.number, n*sectionSize, data), epoch)
	})
}
