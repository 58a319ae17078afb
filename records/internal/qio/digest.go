package qio

import (
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A digest is the SciDAC checksum of a record. A site's share depends on its
// rank, which the layout gives, or in a file with site lists the table.
type digest struct {
	record   *Record
	siteSize int
	layout   *lattice.Layout
	table    *table
}

var rankBuffers = sync.Pool{New: func() any { return new(lattice.SiteList) }}

func (d digest) Sum(part int, offset int64, data []byte) format.Share {
	if d.table == nil {
		return format.ShareOf(lattice.Sum(d.layout, d.siteSize, data, offset))
	}
	size := int64(d.siteSize)
	first, end := offset/size, (offset+int64(len(data))+size-1)/size
	ranks := rankBuffers.Get().(*lattice.SiteList)
	defer rankBuffers.Put(ranks)
	*ranks = d.table.appendRanks((*ranks)[:0], part, first, end-first)
	return format.ShareOf(lattice.Sum(*ranks, d.siteSize, data, offset-first*size))
}

func (digest) Add(a, b format.Share) format.Share { return a.Xor(b) }

func (d digest) Check(total format.Share) error {
	switch r := d.record; {
	case r.meaning.damaged:
		return errs.Damagedf("its metadata is damaged, so nothing can test its data. To read the stored bytes all the same, %v", advice.SkipVerification)
	case r.sumState == sumLost:
		return errs.Damagedf("its checksum is cut off or destroyed, so its data may be damaged too. To read it all the same, %v", advice.SkipVerification)
	case r.sumState == sumAbsent || r.meaning.Kind == field.Opaque:
		return format.ErrUnchecked
	case total.Checksum() != r.checksum:
		return errs.Damagedf("%w: the file says %s, but the data (from byte %d) gives %s",
			errs.ErrChecksum, r.checksum, r.Frame(r.group.Binary).Offset, total.Checksum())
	default:
		return nil
	}
}
