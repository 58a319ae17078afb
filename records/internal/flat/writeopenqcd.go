package flat

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/qiofs/qiofs/codec/openqcd"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

var openQCDWriting = &format.Writing{Bits: []int{64}, Colors: []int{3}, EvenExtents: true, Write: writeOpenQCD}

func writeOpenQCD(ctx context.Context, out io.WriterAt, g format.Gauge) ([]byte, error) {
	h := openqcd.Header{Dims: [4]int(g.Links.Extents), Plaquette: g.Plaquette}
	if _, err := out.WriteAt(h.Marshal(), 0); err != nil {
		return nil, err
	}
	const blockSites = parallel.BlockSize / oddSiteSize
	oddSites := h.LinksSize() / oddSiteSize
	return nil, parallel.Each(ctx, (oddSites+blockSites-1)/blockSites, func(n int64) error {
		buffer, first := parallel.Buffer(), n*blockSites
		defer parallel.Recycle(buffer)
		block := buffer[:min(blockSites, oddSites-first)*oddSiteSize]
		if err := g.Fill(block, func() { fetchOddSites(block, g.Links, &h, first) }); err != nil {
			return err
		}
		_, err := out.WriteAt(block, openqcd.HeaderSize+first*oddSiteSize)
		g.Progress(int64(len(block)))
		return err
	})
}

// An odd site holds eight links.
const oddSiteSize = 8 * openqcd.LinkSize

// fetchOddSites fills dst with the file's bytes for odd sites from the first on. It needs a guard.
func fetchOddSites(dst []byte, links field.Source, h *openqcd.Header, first int64) {
	count, zStep := int64(len(dst)/oddSiteSize), int64(h.Dims[0])*int64(h.Dims[1])
	// Each of the eight links is fetched for a whole line of sites along z.
	for slot := range int64(8) {
		for done := int64(0); done < count; {
			site, direction := h.Link(8*(first+done) + slot)
			n := min(count-done, int64(h.Dims[2]-site[2]+1)/2, int64(h.Dims[2]/2)-(first+done)%int64(h.Dims[2]/2))
			links.Storage.Fetch(dst[done*oddSiteSize+slot*openqcd.LinkSize:], lattice.Move{
				Position: links.Extents.Rank(site[:]), Step: 2 * zStep, Count: n,
				Skip: direction * openqcd.LinkSize, Size: openqcd.LinkSize, Pitch: oddSiteSize,
			})
			done += n
		}
	}
	if links.BigEndian {
		for ; len(dst) > 0; dst = dst[8:] {
			binary.LittleEndian.PutUint64(dst, binary.BigEndian.Uint64(dst))
		}
	}
}
