package flat

import (
	"context"
	"io"
	"time"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

var milcWriting = &format.Writing{Bits: []int{32}, Colors: []int{3}, Companion: infoSuffix, Write: writeMILC}

// writeMILC returns the text of the .info, which is where MILC keeps its claims.
func writeMILC(ctx context.Context, out io.WriterAt, g format.Gauge) ([]byte, error) {
	h := milc.Header{Dims: [4]int(g.Links.Extents), WordSize: 4, TimeStamp: timeStamp(g.Links.Date)}
	var total milc.Share
	err := writeLinks(ctx, out, h.LinksOffset(), g, field.LittleEndian, func(block []byte, offset int64) {
		total = total.Combine(milc.Sum(block, offset, false))
	})
	if err != nil {
		return nil, err
	}
	h.Checksum = total.Plain
	kept := headerxml.MILCInfo(g.XML)
	_, err = out.WriteAt(h.Marshal(), 0)
	return milc.MarshalInfo(h, milc.Claims{SpatialPlaquette: g.Spatial, TemporalPlaquette: g.Temporal, LinkTrace: g.LinkTrace}, kept), err
}

// timeStamp keeps a date that begins as C's ctime spells one, as QIO's and NERSC's do. Otherwise it is now.
func timeStamp(date string) string {
	when, err := time.Parse(time.ANSIC, date[:min(len(date), len(time.ANSIC))])
	if err != nil {
		when = time.Now().UTC()
	}
	return when.Format(time.ANSIC)
}
