package lattice

// Storage holds the bytes of a field's sites, by position.
type Storage interface {
	// Fetch carries out a move into dst.
	Fetch(dst []byte, m Move)
}

// Move asks for Size bytes from each of Count sites, the first Skip bytes of
// each left out. The sites lie at Position, Position+Step, and so on. Their
// bytes go to offsets 0, Pitch, 2×Pitch and so on of the destination.
// Count and Step are at least 1, and Skip and Size are whole words.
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

// Shifted is Storage without its first Sites, and without the first Bytes of each other site.
type Shifted struct {
	Storage Storage
	Sites   int64
	Bytes   int
}

// Fetch implements Storage.
func (s Shifted) Fetch(dst []byte, m Move) {
	m.Position, m.Skip = m.Position+s.Sites, m.Skip+s.Bytes
	s.Storage.Fetch(dst, m)
}

// ByRank turns storage that is in this layout into Storage whose positions are ranks.
func (l *Layout) ByRank(storage Storage) Storage {
	if l.plain {
		return storage
	}
	return byRank{l, storage}
}

type byRank struct {
	layout  *Layout
	storage Storage
}

// Fetch cuts a move where the layout's positions stop being regular.
func (b byRank) Fetch(dst []byte, m Move) {
	l := b.layout
	for done := int64(0); done < m.Count; {
		rank, to := m.Position+done*m.Step, dst[int(done)*m.Pitch:]
		at := l.find(rank)
		n := min(m.Count-done, (at.reach+m.Step-1)/m.Step)
		switch {
		case l.order == Lex:
			b.storage.Fetch(to, Move{at.position, m.Step * l.siteStride[0], n, m.Skip, m.Size, m.Pitch})
		case m.Step%2 == 0 || n == 1:
			b.storage.Fetch(to, Move{at.position, max(1, m.Step/2), n, m.Skip, m.Size, m.Pitch})
		default: // the sites alternate between the two parities
			b.storage.Fetch(to, Move{at.position, m.Step, (n + 1) / 2, m.Skip, m.Size, 2 * m.Pitch})
			b.storage.Fetch(to[m.Pitch:], Move{l.find(rank + m.Step).position, m.Step, n / 2, m.Skip, m.Size, 2 * m.Pitch})
		}
		done += n
	}
}
