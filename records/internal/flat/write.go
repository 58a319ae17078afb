package flat

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

// writeLinks writes the sites in rank order from start on. It shows each block
// to sum, one at a time, with its offset among the links.
func writeLinks(ctx context.Context, out io.WriterAt, start int64, g format.Gauge, order field.ByteOrder, sum func(block []byte, offset int64)) error {
	links, err := field.Show(g.Links, field.View{ByteOrder: order})
	if err != nil {
		return err
	}
	var written int64
	return parallel.Pipeline(links.Size(), func(block []byte, offset int64) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return g.Fill(block, func() { links.Read(block, offset) })
	}, func(block []byte) error {
		sum(block, written)
		_, err := out.WriteAt(block, start+written)
		written += int64(len(block))
		g.Progress(int64(len(block)))
		return err
	})
}
