package qio

import (
	"encoding/binary"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/system/fault"
)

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
	storedStep = l.entry(position+step) - first
	if storedStep != 1 && storedStep != 2 {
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
	volume := entry>>indexBits - 1
	if volume < 0 || volume >= int64(len(l.parts)) {
		fault.Raise(errs.Damagedf("the table of sites is damaged"))
	}
	l.parts[volume].Fetch(dst, m)
}
