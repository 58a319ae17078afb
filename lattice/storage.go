package lattice

// Storage holds the bytes of a field's sites, by position.
type Storage interface {
	// Fetch carries out a move into dst.
	Fetch(dst []byte, m Move)
}

// Move asks for Size bytes from each of Count sites, the first Skip bytes of
// each left out. The sites lie at Position, Position+Step, and so on. Their
// bytes go to offsets 0, Pitch, 2×Pitch and so on of the destination.
type Move struct {
	Position, Step, Count int64
	Skip, Size, Pitch     int
}

// Contiguous is Storage whose sites lie one after another in memory.
type Contiguous struct {
	Data     []byte
	SiteSize int
}

// Fetch implements Storage.
func (c Contiguous) Fetch(dst []byte, m Move) {
	src := c.Data[m.Position*int64(c.SiteSize)+int64(m.Skip):]
	count, stride := int(m.Count), int(m.Step)*c.SiteSize
	if stride == m.Size && m.Pitch == m.Size {
		copy(dst, src[:count*m.Size])
		return
	}
	copyStrided(dst[:(count-1)*m.Pitch+m.Size], src[:(count-1)*stride+m.Size], m.Pitch, stride, m.Size, count)
}

// gather fetches the same part of each site of a run, from storage in this layout.
func (l *Layout) gather(dst []byte, storage Storage, r run, skip, size int) {
	if l.plain {
		storage.Fetch(dst, Move{r.rank, r.step, r.count, skip, size, size})
		return
	}
	for r.count > 0 {
		at := l.find(r.rank)
		n := min(r.count, (at.reach+r.step-1)/r.step)
		switch {
		case l.order == Lex:
			storage.Fetch(dst, Move{at.position, r.step, n, skip, size, size})
		case r.step == 2 || n == 1:
			storage.Fetch(dst, Move{at.position, 1, n, skip, size, size})
		default: // a row interleaves the two parities
			storage.Fetch(dst, Move{at.position, 1, (n + 1) / 2, skip, size, 2 * size})
			storage.Fetch(dst[size:], Move{l.find(r.rank + 1).position, 1, n / 2, skip, size, 2 * size})
		}
		dst, r.rank, r.count = dst[int(n)*size:], r.rank+n*r.step, r.count-n
	}
}
