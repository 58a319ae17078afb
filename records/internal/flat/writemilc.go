package flat

import (
	"context"
	"time"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

var milcWriting = &format.Writing{OneField: true, Bits: []int{32}, Claims: true, Fit: fitMILC, Create: oneField("milc", writeMILC)}

func fitMILC(d field.Description) error {
	_, err := linksOf(d, 3)
	return err
}

// writeMILC puts the claims into a .info, which is where MILC keeps them.
func writeMILC(ctx context.Context, out *newFile, o format.Output) error {
	h := milc.Header{Dims: [4]int(o.Extents), WordSize: 4, TimeStamp: timeStamp(o.Date)}
	var total milc.Share
	err := writeSites(ctx, out, h.LinksOffset(), o.Source, field.View{ByteOrder: field.LittleEndian}, func(block []byte, offset int64) {
		total = total.Combine(milc.Sum(block, offset, false))
	})
	if err != nil {
		return err
	}
	h.Checksum = total.Plain
	claims := milc.Claims{SpatialPlaquette: o.Measured.Spatial, TemporalPlaquette: o.Measured.Temporal, LinkTrace: o.Measured.LinkTrace}
	out.companions = map[string][]byte{infoSuffix: milc.MarshalInfo(h, claims, headerxml.MILCInfo(o.XML))}
	_, err = out.WriteAt(h.Marshal(), 0)
	return err
}

// timeStamp keeps a date that begins as C's ctime spells one, as QIO's and NERSC's do. Otherwise it is now.
func timeStamp(date string) string {
	when, err := time.Parse(time.ANSIC, date[:min(len(date), len(time.ANSIC))])
	if err != nil {
		when = time.Now().UTC()
	}
	return when.Format(time.ANSIC)
}
