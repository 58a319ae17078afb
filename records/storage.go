package records

import (
	"encoding/binary"

	"github.com/qiofs/qiofs/lattice"
)

// storage returns the record's stored sites, by their position in rank order. It needs a guard.
func (r *Record) storage() (lattice.Storage, error) {
	siteSize := r.encoding(true).SiteSize
	if r.file.sites == nil || !r.hasSites() {
		return storageOf(r.group.binary, siteSize), nil
	}
	if r.Extents.String() != r.file.extents.String() {
		return nil, r.wrap(invalidf("its extents %s are not those of the site lists, %s", r.Extents, r.file.extents))
	}
	t, err := r.file.sites.table(r.box())
	if err != nil {
		return nil, err
	}
	s := listed{entries: t.array.Bytes()}
	for v, part := range r.parts {
		if want := t.count(v) * int64(siteSize); part.Length != want {
			return nil, damagedf("%s: record %d: expected %d bytes for the listed sites, found %d", r.file.volumes[v].path, r.Number, want, part.Length)
		}
		s.parts = append(s.parts, storageOf(part, siteSize))
	}
	return s, nil
}

func storageOf(s span, siteSize int) lattice.Storage {
	if data, ok := s.whole(); ok {
		return lattice.Contiguous{Data: data, SiteSize: siteSize}
	}
	return chunked{s, siteSize}
}

// chunked is storage whose chunks may end anywhere, even within a word.
type chunked struct {
	span
	siteSize int
}

func (c chunked) Fetch(dst []byte, m lattice.Move) {
	at, stride := m.Position*int64(c.siteSize)+int64(m.Skip), m.Step*int64(c.siteSize)
	if stride == int64(m.Size) && m.Pitch == m.Size {
		c.read(dst[:int(m.Count)*m.Size], at)
		return
	}
	for done := int64(0); done < m.Count; {
		offset, together := c.Locate(at)
		n, to := int64(1), dst[int(done)*m.Pitch:]
		if together < int64(m.Size) {
			c.read(to[:m.Size], at)
		} else {
			n = min(m.Count-done, 1+(together-int64(m.Size))/stride)
			chunk := lattice.Contiguous{Data: c.file[offset:], SiteSize: c.siteSize}
			chunk.Fetch(to, lattice.Move{Step: m.Step, Count: n, Size: m.Size, Pitch: m.Pitch})
		}
		done, at = done+n, at+n*stride
	}
}

// listed is storage that a table spreads over volumes.
type listed struct {
	entries []byte
	parts   []lattice.Storage
}

func (l listed) entry(position int64) int64 {
	return int64(binary.NativeEndian.Uint64(l.entries[position*entrySize:]))
}

func (l listed) Fetch(dst []byte, m lattice.Move) {
	for done := int64(0); done < m.Count; {
		position, left := m.Position+done*m.Step, m.Count-done
		to, part := dst[int(done)*m.Pitch:], m
		n, step := l.stretch(position, m.Step, left)
		if n > 2 || left < 4 {
			l.fetch(to, part, position, step, n)
			done += n
			continue
		}
		// Rank order alternates between the two halves of an even-odd volume.
		evens, evenStep := l.stretch(position, 2*m.Step, (left+1)/2)
		odds, oddStep := l.stretch(position+m.Step, 2*m.Step, min(evens, left/2))
		evens, part.Pitch = min(evens, odds+1), 2*m.Pitch
		l.fetch(to, part, position, evenStep, evens)
		l.fetch(to[m.Pitch:], part, position+m.Step, oddStep, odds)
		done += evens + odds
	}
}

// stretch returns how many of the next sites lie in one volume a regular 1 or 2 apart.
func (l listed) stretch(position, step, limit int64) (n, storedStep int64) {
	if limit == 1 {
		return 1, 1
	}
	first := l.entry(position)
	if storedStep = l.entry(position+step) - first; storedStep != 1 && storedStep != 2 {
		return 1, 1
	}
	for n = 2; n < limit && l.entry(position+n*step) == first+n*storedStep; {
		n++
	}
	return n, storedStep
}

func (l listed) fetch(dst []byte, m lattice.Move, position, step, count int64) {
	entry := l.entry(position)
	m.Position, m.Step, m.Count = entry&(1<<indexBits-1), step, count
	l.parts[entry>>indexBits-1].Fetch(dst, m)
}
