package ingest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/lattice/gauge"
	"github.com/qiofs/qiofs/records/field"
)

// maxSliceBytes is the limit on a time slice of links in double precision. 192³ sites of SU(3) fit.
const maxSliceBytes = 4 << 30

// A meter takes the plaquette of links that are written to it once: big-endian, in
// rank order. As lines of sites arrive, they complete the plaquettes of the same lines
// in the time slice before. The first slice is kept, to close the lattice in time.
type meter struct {
	colors, wordSize, lineWords int
	extents                     [3]int // of a time slice

	first, before, arriving []float64 // before is nil until the first slice is whole
	spare                   []float64 // room for the two slices that take turns
	filled                  int       // words of the arriving slice

	sum   gauge.Sum
	count float64 // what the sum is divided by
}

func newMeter(room *workspace, d field.Description) (*meter, error) {
	if !hasAllRows(d) {
		return nil, errors.New("the missing rows of its links cannot be rebuilt")
	}
	n := d.Shape[2]
	m := &meter{
		colors: n, wordSize: d.Element.Word().Size(), lineWords: 2 * field.Product(d.Shape) * d.Extents[0], extents: [3]int(d.Extents),
		count: 6 * float64(n) * float64(d.Extents.Volume()),
	}
	sliceWords := m.lineWords * m.extents[1] * m.extents[2]
	if sliceWords > maxSliceBytes/8 {
		return nil, fmt.Errorf("a time slice takes more than the limit of %s", humanize.IBytes(maxSliceBytes))
	}
	memory, err := room.allocate(3 * 8 * int64(sliceWords))
	if err != nil {
		return nil, fmt.Errorf("it needs three time slices of %s each: %w", humanize.IBytes(8*uint64(sliceWords)), err)
	}
	words := unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), 3*sliceWords)
	m.first, m.arriving, m.spare = words[:sliceWords], words[:sliceWords], words[sliceWords:]
	return m, nil
}

func (m *meter) Write(data []byte) (int, error) {
	const pieceWords = 1 << 13 // a piece stays in the cache from its copy to its last use
	for rest := data; len(rest) > 0; {
		n := min(len(rest)/m.wordSize, len(m.arriving)-m.filled, pieceWords)
		m.decode(m.arriving[m.filled:][:n], rest[:n*m.wordSize])
		m.complete(m.arriving, m.filled/m.lineWords, (m.filled+n)/m.lineWords)
		rest, m.filled = rest[n*m.wordSize:], m.filled+n
		if m.filled == len(m.arriving) {
			m.nextSlice()
		}
	}
	return len(data), nil
}

func (m *meter) decode(words []float64, data []byte) {
	if m.wordSize == 4 {
		for i := range words {
			words[i] = float64(math.Float32frombits(binary.BigEndian.Uint32(data[4*i:])))
		}
		return
	}
	to := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(data))
	if copy(to, data); !field.HostEndian.IsBig() {
		lattice.SwapWords(to, m.wordSize)
	}
}

// complete adds the plaquettes of the lines numbered from up to to.
func (m *meter) complete(next []float64, from, to int) {
	if m.before == nil {
		return
	}
	nx := m.extents[0]
	spatial, temporal := gauge.Slice{N: m.colors, Extents: m.extents, Links: m.before}.Plaquettes(next, from*nx, to*nx)
	m.sum.Merge(spatial)
	m.sum.Merge(temporal)
}

func (m *meter) nextSlice() {
	free := m.before
	if size := len(m.first); len(m.spare) > 0 {
		free, m.spare = m.spare[:size], m.spare[size:]
	}
	m.before, m.arriving, m.filled = m.arriving, free, 0
}

// plaquette returns the mean of Re tr / N round all elementary squares, once every link has come.
func (m *meter) plaquette() float64 {
	m.complete(m.first, 0, len(m.first)/m.lineWords)
	return m.sum.Value() / m.count
}
