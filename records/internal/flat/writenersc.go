package flat

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

var nerscWriting = &format.Writing{Bits: []int{64, 32}, Colors: []int{2, 3, 4, 5, 6, 7, 8, 9}, DropsRow: true, Write: writeNERSC}

// writeNERSC writes big-endian, since MILC misreads the other order and QDP++ refuses it.
func writeNERSC(ctx context.Context, out io.WriterAt, g format.Gauge) ([]byte, error) {
	d := g.Links.Description
	h := nersc.Header{
		Dims: [4]int(d.Extents), Rows: d.Shape[1], Colors: d.Shape[2], WordSize: d.Element.Word().Size(), Order: nersc.Big,
		Checksum: new(uint32), Plaquette: &g.Plaquette, LinkTrace: &g.LinkTrace,
	}
	h.Entries = append([]nersc.Entry{{Key: "CREATION_DATE", Value: d.Date}}, headerxml.NERSCEntries(g.XML)...)
	err := writeLinks(ctx, out, int64(len(h.Marshal())), g, field.BigEndian, func(block []byte, _ int64) {
		*h.Checksum += nersc.Sum(block, true)
	})
	if err != nil {
		return nil, err
	}
	_, err = out.WriteAt(h.Marshal(), 0)
	return nil, err
}
