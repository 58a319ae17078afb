package scatter

import (
	"bytes"
	"context"
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
)

// A writing is one node on its way into a file.
type writing struct {
	*Plan
	Target
	in    *reader
	crew  *crew
	block lattice.Box
}

// Write stores one node's sites. It reads no more of the stream than the node's bytes.
func (p *Plan) Write(ctx context.Context, node int, stream Stream, to Target) (Share, error) {
	w := &writing{Plan: p, Target: to, in: &reader{stream: stream, progress: to.Progress}, crew: p.newCrew(ctx), block: p.Box(node)}
	sum, err := w.crew.finish(w.run())
	return Share{sum, w.in.fingerprint}, err
}

func (w *writing) run() error {
	_, isFile := w.in.stream.(io.ReaderAt)
	switch {
	case w.isOneSite():
		return w.inPieces()
	case isFile || w.passes() == 1:
		return w.slabBySlab()
	case w.NodeSize() > w.limits.held:
		return w.passByPass()
	}
	held := make([]byte, w.NodeSize())
	if _, err := io.ReadFull(w.in.stream, held); err != nil {
		return err
	}
	w.in.stream = bytes.NewReader(held)
	return w.slabBySlab()
}

// slabBySlab reads all the segments of a slab together.
func (w *writing) slabBySlab() error {
	for s := range w.slabs(w.block) {
		if err := w.crew.do(w.loader(s, 0, w.passes()), func(b *buffers) (lattice.Checksum, error) {
			at, err := w.placesOf(s.box, w.Position)
			if err != nil {
				return lattice.Checksum{}, err
			}
			return w.store(s, at, b)
		}); err != nil {
			return err
		}
	}
	return nil
}

// passByPass follows the stream, and parks all passes but the last.
func (w *writing) passByPass() error {
	for pass := range w.passes() {
		step := w.park
		if pass == w.passes()-1 {
			step = w.complete
			if err := w.crew.wait(); err != nil {
				return err
			}
		}
		for s := range w.slabs(w.block) {
			if err := w.crew.do(w.loader(s, pass, pass+1), func(b *buffers) (lattice.Checksum, error) {
				at, err := w.placesOf(s.box, w.Position)
				if err != nil {
					return lattice.Checksum{}, err
				}
				return step(s, w.segment(s, w.block, pass), at, b)
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// loader reads a slab's segments of some passes.
func (w *writing) loader(s slab, firstPass, endPass int) func(*buffers) error {
	return func(b *buffers) error {
		b.in = sized(b.in, w.size(s))
		for pass := firstPass; pass < endPass; pass++ {
			g := w.segment(s, w.block, pass)
			if err := w.in.read(g.of(b.in), g.inNode); err != nil {
				return err
			}
		}
		return nil
	}
}

// park keeps a segment at the same offset in the slab's stored bytes as it has in the buffer.
func (w *writing) park(_ slab, g segment, at places, b *buffers) (none lattice.Checksum, err error) {
	return none, w.guard(func() error { return at.transfer(g.of(b.in), g.inSlab, w.Payload.Park) })
}

// complete fetches what was parked on either side of the last segment.
func (w *writing) complete(s slab, last segment, at places, b *buffers) (none lattice.Checksum, err error) {
	if err := at.transfer(b.in[:last.inSlab], 0, w.Payload.ReadAt); err != nil {
		return none, err
	}
	end := last.inSlab + last.length
	if err := at.transfer(b.in[end:], end, w.Payload.ReadAt); err != nil {
		return none, err
	}
	return w.store(s, at, b)
}

// store translates a whole slab and writes it.
func (w *writing) store(s slab, at places, b *buffers) (sum lattice.Checksum, err error) {
	source, err := w.sourceOf(s.box, b.in)
	if err != nil {
		return sum, err
	}
	// The source has its sites in rank order. The checksum needs their ranks in the whole lattice.
	t := lattice.Translation{Storage: source.Storage, Stored: at.box, Encoding: w.encoding(source.BigEndian), Sites: at.sites, BigEndian: true}
	b.out = sized(b.out, w.size(s))
	sum = t.ReadSum(b.out, 0)
	return sum, w.guard(func() error { return at.transfer(b.out, 0, w.Payload.WriteAt) })
}

func (p *Plan) sourceOf(box lattice.Box, data []byte) (field.Source, error) {
	if p.description.Kind == field.Field {
		return field.SourceOfBox(p.description, p.view, box, data)
	}
	part := p.description
	part.Box = box
	return field.SourceOf(part, p.view, data)
}

// inPieces stores a record that is one site, whose words only change their byte order.
func (w *writing) inPieces() error {
	for piece := range w.pieces() {
		load := func(b *buffers) error {
			b.in = sized(b.in, piece.length)
			return w.in.read(b.in, piece.offset)
		}
		if err := w.crew.do(load, func(b *buffers) (lattice.Checksum, error) {
			t := lattice.Translation{
				Storage: window{b.in, piece.offset}, Stored: w.layout, Encoding: w.encoding(w.view.ByteOrder.IsBig()), Sites: w.layout, BigEndian: true,
			}
			b.out = sized(b.out, piece.length)
			sum := t.ReadSum(b.out, piece.offset)
			return sum, w.guard(func() error {
				_, err := w.Payload.WriteAt(b.out, piece.offset)
				return err
			})
		}); err != nil {
			return err
		}
	}
	return nil
}

// A window is Storage for one site, of which it has only the bytes from start on.
type window struct {
	data  []byte
	start int64
}

func (w window) Fetch(dst []byte, m lattice.Move) { copy(dst[:m.Size], w.data[int64(m.Skip)-w.start:]) }

func (p *Plan) encoding(bigEndian bool) lattice.Encoding {
	return lattice.Encoding{SiteSize: int(p.siteSize()), WordSize: p.description.Element.Word().Size(), BigEndian: bigEndian}
}

func (t Target) guard(write func() error) error {
	if t.Guard == nil {
		return write()
	}
	return t.Guard(write)
}
