package measure

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
)

const (
	// blockWords is about what is read at once. A worker holds a block for each plane of its stripe, and two more.
	blockWords = 76 << 10
	// maxLineWords bounds a block, which has at least two lines.
	maxLineWords = 8 << 20
	// A stripe reads one slice and one plane more than it has. Thick ones read less twice, and thin ones give more cores work.
	stripeSlices, stripePlanes = 16, 8
)

// ZFastest is a Storage of links that is quicker to read with x and z exchanged.
// No measurement can tell the difference.
type ZFastest interface {
	// Exchanged has z fastest and then y, x and t, and the links of a site in that order too.
	Exchanged() lattice.Storage
}

// stripes cuts a gauge field into parts that can be measured alone, in little memory.
// A stripe is the same xy planes of some time slices. It also reads the sites just ahead of them.
type stripes struct {
	*numbers
	gParity        [gauge.Directions]bool
	n              int // colours
	nx, ny, nz, nt int
	lineWords      int
	unitLine       func() []float64
	planes         int // in a stripe
	across         int // stripes that share their slices
}

func stripesOf(in Input) (*stripes, error) {
	if storage, isQuicker := in.Storage.(ZFastest); isQuicker {
		e := in.Extents
		in.Storage, in.Extents = storage.Exchanged(), lattice.Extents{e[2], e[1], e[0], e[3]}
		in.GParity[0], in.GParity[2] = in.GParity[2], in.GParity[0]
	}
	numbers, err := numbersOf(in)
	if err != nil {
		return nil, err
	}
	e, n := in.Extents, numbers.Shape[2]
	s := &stripes{numbers: numbers, gParity: in.GParity, n: n, nx: e[0], ny: e[1], nz: e[2], nt: e[3], lineWords: e[0] * gauge.Directions * 2 * n * n}
	if s.lineWords > maxLineWords {
		return nil, errs.Invalidf("a line of sites takes %s, more than the limit of %s", humanize.IBytes(8*uint64(s.lineWords)), humanize.IBytes(8*maxLineWords))
	}
	s.unitLine = sync.OnceValue(func() []float64 {
		link := make([]float64, 2*n*n)
		for i := range n {
			link[2*i*(n+1)] = 1
		}
		return slices.Repeat(link, gauge.Directions*s.nx)
	})
	s.planes = min(s.nz, max(min(s.nz/4, stripePlanes), 4, blockWords/4/(s.lineWords*s.ny)))
	if s.lineWords > blockWords {
		s.planes = 1
	}
	s.across = (s.nz + s.planes - 1) / s.planes
	return s, nil
}

func (s *stripes) count() int { return s.across * ((s.nt + stripeSlices - 1) / stripeSlices) }

// bounds returns a stripe's first plane and first slice, and how many of each it has.
func (s *stripes) bounds(stripe int) (z, planes, t, slices int) {
	z, t = stripe%s.across*s.planes, stripe/s.across*stripeSlices
	return z, min(s.planes, s.nz-z), t, min(stripeSlices, s.nt-t)
}

var (
	blockRooms = sync.Pool{New: func() any { return new([]float64) }}
	// walkers bounds the memory of all measurements together. More would only wait for the processor's memory.
	walkers = make(chan struct{}, 8)
)

// walk shows each line of a stripe to visit, with its number in the time slice. The lines of one number come in the order of time.
func (s *stripes) walk(ctx context.Context, stripe int, visit func(line gauge.Line, number, t int)) (err error) {
	walkers <- struct{}{}
	defer func() { <-walkers }()
	firstZ, planes, firstT, count := s.bounds(stripe)
	height := min(s.ny, max(1, blockWords/s.lineWords))
	size, room := (height+1)*s.lineWords, blockRooms.Get().(*[]float64)
	defer blockRooms.Put(room)
	*room = slices.Grow((*room)[:0], (planes+2)*size)[:(planes+2)*size]
	blocks := slices.Collect(slices.Chunk(*room, size))
	later := &blocks[planes+1]
	line := func(block []float64, i int) []float64 { return block[i*s.lineWords:][:s.lineWords] }

	for firstY := 0; firstY < s.ny; firstY += height {
		lines := min(height, s.ny-firstY)
		read := func(block []float64, z, t int) {
			if err == nil {
				err = cmp.Or(context.Cause(ctx), s.readLines(block, lines+1, firstY, firstZ+z, t))
			}
		}
		for z := range planes {
			read(blocks[z], z, firstT)
		}
		for t := firstT; t < firstT+count; t++ {
			read(blocks[planes], planes, t)
			for z := range planes {
				if read(*later, z, t+1); err != nil {
					return err
				}
				for i := range lines {
					y, g := firstY+i, s.gParity
					visit(gauge.Line{
						N: s.n, Links: line(blocks[z], i), Ahead: [3][]float64{line(blocks[z], i+1), line(blocks[z+1], i), line(*later, i)},
						Conjugated: [4]bool{g[0], g[1] && y == s.ny-1, g[2] && firstZ+z == s.nz-1, g[3] && t == s.nt-1},
					}, (firstZ+z)*s.ny+y, t)
				}
				blocks[z], *later = *later, blocks[z]
			}
		}
	}
	return nil
}

// readLines reads count lines of a plane from y on. Every coordinate wraps round.
func (s *stripes) readLines(block []float64, count, y, z, t int) error {
	plane := (int64(t%s.nt)*int64(s.nz) + int64(z%s.nz)) * int64(s.ny*s.lineWords)
	words := bytesOf(block[:count*s.lineWords])
	beforeWrap := 8 * min(count, s.ny-y) * s.lineWords
	return s.fill(words, func() {
		s.Read(words[:beforeWrap], 8*(plane+int64(y*s.lineWords)))
		s.Read(words[beforeWrap:], 8*plane)
	})
}
