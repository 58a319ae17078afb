package flat

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

var nerscWriting = &format.Writing{
	OneField: true, Bits: []int{64, 32}, DropsRows: true, Claims: true, GParity: true, Fit: fitNERSC, Create: oneField("nersc", writeNERSC),
}

// fitNERSC lets only the last row be missing, since a reader rebuilds links of SU(N).
func fitNERSC(d field.Description) error {
	links, err := linksOf(d, 2, 3, 4, 5, 6, 7, 8, 9)
	if err == nil && links.Rows < links.Colors-1 {
		return fmt.Errorf("cannot hold these links with %d of their %d rows: leave out %v", links.Rows, links.Colors, advice.OptionRows)
	}
	return err
}

// writeNERSC writes big-endian, since MILC misreads the other order and QDP++ refuses it.
func writeNERSC(ctx context.Context, out *newFile, o format.Output) error {
	h := nersc.Header{
		Dims: [4]int(o.Extents), Rows: o.Shape[1], Colors: o.Shape[2], WordSize: o.Element.Word().Size(), Order: nersc.Big,
		Checksum: new(uint32), Plaquette: &o.Measured.Plaquette, LinkTrace: &o.Measured.LinkTrace,
		Entries: append([]nersc.Entry{{Key: "CREATION_DATE", Value: o.Date}}, headerxml.NERSCEntries(o.XML)...),
	}
	for d, conjugated := range o.GParity {
		if conjugated {
			h.Entries = append(h.Entries, nersc.Entry{Key: fmt.Sprint("BOUNDARY_", d+1), Value: "GPARITY"})
		}
	}
	if o.Number != nil {
		h.Entries = append(h.Entries, nersc.Entry{Key: "SEQUENCE_NUMBER", Value: strconv.FormatInt(*o.Number, 10)})
	}
	if keys := h.LongLabels(); keys != nil {
		report.Notef(ctx, "cut short, as QDP++ cannot read longer lines in a NERSC header: %.200s", strings.Join(keys, ", "))
	}
	err := writeSites(ctx, out, int64(len(h.Marshal())), o.Source, field.StoredView, func(block []byte, _ int64) {
		*h.Checksum += nersc.Sum(block, true)
	})
	if err != nil {
		return err
	}
	_, err = out.WriteAt(h.Marshal(), 0)
	return err
}
