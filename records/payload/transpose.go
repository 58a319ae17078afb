package payload

import (
	"context"
	"io"
	"sync"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
)

// A file interleaves the fields of an array site by site, and some codes keep them
// apart. Read one after another, each field would cross the whole file. So they
// are transposed, a tile at a time, into memory or into a file that takes any order.

const (
	// tileSize makes the part of each field worth a write of its own.
	tileSize = 4 << 20
	// tileFields keeps those parts from getting too short.
	tileFields = 256
	// batchSize stays in the processor's cache from its fetch to its transposition.
	batchSize = 192 << 10
)

var (
	tileBuffers = sync.Pool{New: func() any { return new([tileSize]byte) }}
	// tileTurns bounds the buffers of all readers together.
	tileTurns = make(chan struct{}, 6)
)

// A band is whole fields of one node, which follow each other in the view.
type band struct{ node, field, fields int64 }

// isTransposed reports whether the payload is whole nodes, in a view that keeps small items apart.
func (p *Payload) isTransposed() bool {
	a := p.arranged
	node := a.Fields() * a.Stretch()
	return a.Fields() > 1 && a.Item() <= batchSize && p.start%node == 0 && (p.end()-p.start)%node == 0
}

// end returns where the payload ends among the bytes of arranged.
func (p *Payload) end() int64 { return p.start + p.size - int64(len(p.header)) }

// eachNode calls use with all the fields of each node, and their offset in the payload.
func (p *Payload) eachNode(use func(b band, offset int64) error) error {
	size := p.arranged.Fields() * p.arranged.Stretch()
	for at := p.start; at < p.end(); at += size {
		if err := use(band{at / size, 0, p.arranged.Fields()}, at-p.start+int64(len(p.header))); err != nil {
			return err
		}
	}
	return nil
}

// eachTile cuts a band into tiles, and works on them with all cores. Tiles that lie
// together in the file follow each other, so that it is crossed once: first come the
// fields of the same sites, and then the sites of the other parity, half a node on.
func (p *Payload) eachTile(ctx context.Context, b band, size int64, work func(tile field.Tile, offset int64) error) error {
	a := p.arranged
	sites, fields := a.Stretch()/a.Item(), min(b.fields, tileFields, batchSize/a.Item())
	half, length, groups := (sites+1)/2, size/fields/a.Item(), (b.fields+fields-1)/fields
	return parallel.Each(ctx, (half+length-1)/length*2*groups, func(n int64) error {
		group, parity, first := n%groups*fields, n/groups%2, n/groups/2*length
		tile := field.Tile{Node: b.node, Site: parity*half + first, Field: b.field + group, Fields: min(fields, b.fields-group)}
		if tile.Sites = min(length, half-first, sites-tile.Site); tile.Sites == 0 {
			return nil
		}
		defer report.Advance(ctx, tile.Sites*tile.Fields*a.Item())
		return work(tile, group*a.Stretch()+tile.Site*a.Item())
	})
}

// transpose puts the fields of a tile at every pitch of dst.
func (p *Payload) transpose(dst []byte, pitch int64, tile field.Tile) error {
	buffer := parallel.Buffer()
	defer parallel.Recycle(buffer)
	item := p.arranged.Item()
	site, batch := tile.Fields*item, tile
	for done := int64(0); done < tile.Sites; done += batch.Sites {
		batch.Site, batch.Sites = tile.Site+done, min(tile.Sites-done, batchSize/site)
		sites := lattice.Contiguous{Data: buffer[:batch.Sites*site], SiteSize: int(site)}
		if err := p.fill(sites.Data, func() { p.arranged.ReadTile(sites.Data, batch) }); err != nil {
			return err
		}
		for f := range tile.Fields {
			sites.Fetch(dst[f*pitch+done*item:], lattice.Move{Step: 1, Count: batch.Sites, Skip: int(f * item), Size: int(item), Pitch: int(item)})
		}
	}
	return nil
}

// transposeInto drafts a band in memory.
func (p *Payload) transposeInto(ctx context.Context, dst []byte, b band) error {
	return p.eachTile(ctx, b, parallel.BlockSize, func(tile field.Tile, offset int64) error {
		return p.transpose(dst[offset:], p.arranged.Stretch(), tile)
	})
}

// transposeTo drafts a band in a file, from an offset on.
func (p *Payload) transposeTo(ctx context.Context, w io.WriterAt, start int64, b band) error {
	return p.eachTile(ctx, b, tileSize, func(tile field.Tile, offset int64) error {
		tileTurns <- struct{}{}
		buffer := tileBuffers.Get().(*[tileSize]byte)
		defer func() { tileBuffers.Put(buffer); <-tileTurns }()
		part := tile.Sites * p.arranged.Item()
		err := p.transpose(buffer[:], part, tile)
		for f := int64(0); f < tile.Fields && err == nil; f++ {
			_, err = w.WriteAt(buffer[f*part:][:part], start+offset+f*p.arranged.Stretch())
		}
		return err
	})
}
