package measure

import (
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/errs"
)

const (
	// blockWords is about what is read at once. A worker holds three blocks, in its own cache.
	blockWords = 20 << 10
	// maxLineWords bounds a block, which has at least two lines.
	maxLineWords = 8 << 20
)

// ZFastest is a Storage of links that is quicker to read with x and z exchanged.
// No measurement can tell the difference.
type ZFastest interface {
	// Exchanged has z fastest and then y, x and t, and the links of a site in that order too.
	Exchanged() lattice.Storage
}

// stripes cuts a gauge field into parts that can be measured alone, in little memory.
// A stripe is some xy planes of one time slice. It also reads the sites just ahead of them.
type stripes struct {
	*numbers
	gParity        [gauge.Directions]bool
	n              int // colours
	nx, ny, nz, nt int
	lineWords      int
	planes         int // in a stripe
	perSlice       int // stripes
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
	// Thick stripes read less twice, and thin ones give more cores work.
	s.planes = max(min(max(s.nz/4, 4), 8), 2*blockWords/(s.lineWords*s.ny))
	s.perSlice = (s.nz + s.planes - 1) / s.planes
	return s, nil
}

func (s *stripes) count() int { return s.perSlice * s.nt }

var blockRooms = sync.Pool{New: func() any { return new([]float64) }}

// walk shows each line of a stripe to visit, with its number in the time slice.
func (s *stripes) walk(stripe int, visit func(line gauge.Line, number int)) error {
	t, firstZ := stripe/s.perSlice, stripe%s.perSlice*s.planes
	height := min(s.ny, max(1, blockWords/s.lineWords))
	size, room := (height+1)*s.lineWords, blockRooms.Get().(*[]float64)
	defer blockRooms.Put(room)
	*room = slices.Grow((*room)[:0], 3*size)[:3*size]
	here, above, later := (*room)[:size], (*room)[size:2*size], (*room)[2*size:]
	line := func(block []float64, i int) []float64 { return block[i*s.lineWords:][:s.lineWords] }

	for firstY := 0; firstY < s.ny; firstY += height {
		lines := min(height, s.ny-firstY)
		if err := s.readLines(above, lines+1, firstY, firstZ, t); err != nil {
			return err
		}
		for z := firstZ; z < min(firstZ+s.planes, s.nz); z++ {
			here, above = above, here
			if err := s.readLines(above, lines+1, firstY, z+1, t); err != nil {
				return err
			}
			if err := s.readLines(later, lines, firstY, z, t+1); err != nil {
				return err
			}
			for i := range lines {
				y, g := firstY+i, s.gParity
				visit(gauge.Line{
					N: s.n, Links: line(here, i), Ahead: [3][]float64{line(here, i+1), line(above, i), line(later, i)},
					Conjugated: [4]bool{g[0], g[1] && y == s.ny-1, g[2] && z == s.nz-1, g[3] && t == s.nt-1},
				}, z*s.ny+y)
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
