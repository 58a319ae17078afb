package field

import (
	"slices"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// scratchSize keeps a batch in the first-level cache from its fetch to its conversion.
const scratchSize = 16 << 10

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// Changed returns Storage whose sites are those of another, changed a unit at a time.
// A unit is a word, a link or a site, of from bytes before and to bytes after.
// Change is given many units at once, packed, and may spoil src.
func Changed(inner lattice.Storage, from, to int, change func(dst, src []byte)) lattice.Storage {
	return converted{inner, from, to, change}
}

type converted struct {
	inner    lattice.Storage
	from, to int
	convert  func(dst, src []byte)
}

func (c converted) Fetch(dst []byte, m lattice.Move) {
	batch := max(1, scratchSize/max(c.from, c.to))
	buffer := scratches.Get().(*[]byte)
	defer scratches.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], batch*(c.from+c.to))
	before, after := (*buffer)[:batch*c.from], (*buffer)[batch*c.from:batch*(c.from+c.to)]

	// This loop runs more than once only for sites that are larger than a batch.
	for start, end := m.Skip, m.Skip+m.Size; start < end; {
		first := start / c.to
		units := min(batch, (end+c.to-1)/c.to-first)
		size := min(end, (first+units)*c.to) - start
		wholeUnits := size == units*c.to
		for done := int64(0); done < m.Count; {
			n := min(m.Count-done, int64(batch/units))
			src, to := before[:int(n)*units*c.from], dst[int(done)*m.Pitch+start-m.Skip:]
			c.inner.Fetch(src, lattice.Move{
				Position: m.Position + done*m.Step, Step: m.Step, Count: n,
				Skip: first * c.from, Size: units * c.from, Pitch: units * c.from,
			})
			if wholeUnits && size == m.Pitch {
				c.convert(to[:int(n)*size], src)
			} else { // the move wants parts of units, or gaps between its sites
				whole := after[:int(n)*units*c.to]
				c.convert(whole, src)
				copyParts(to, m.Pitch, whole[start-first*c.to:], units*c.to, size)
			}
			done += n
		}
		start += size
	}
}

// copyParts copies size bytes from every stride of src, to every pitch of dst.
func copyParts(dst []byte, pitch int, src []byte, stride, size int) {
	count := (len(src)-size)/stride + 1
	lattice.Contiguous{Data: src, SiteSize: stride}.Fetch(dst, lattice.Move{Step: 1, Count: int64(count), Size: size, Pitch: pitch})
}

// joined is Storage of whole sites, over items in which each node keeps its fields apart.
type joined struct {
	items        lattice.Storage
	nodeSites    int64
	fields, item int // item is the bytes that one field has in a site
}

func (j joined) Fetch(dst []byte, m lattice.Move) {
	for done := int64(0); done < m.Count; {
		position := m.Position + done*m.Step
		node, index := position/j.nodeSites, position%j.nodeSites
		n := min(m.Count-done, (j.nodeSites-index+m.Step-1)/m.Step)
		for start, end := m.Skip, m.Skip+m.Size; start < end; {
			field, skip := start/j.item, start%j.item
			size := min(end-start, j.item-skip)
			j.items.Fetch(dst[int(done)*m.Pitch+start-m.Skip:], lattice.Move{
				Position: (node*int64(j.fields)+int64(field))*j.nodeSites + index, Step: m.Step, Count: n,
				Skip: skip, Size: size, Pitch: m.Pitch,
			})
			start += size
		}
		done += n
	}
}
