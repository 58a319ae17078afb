package lattice

import "iter"

// Runs cuts a move at each multiple of period positions. It gives each run with its offset in the destination.
func (m Move) Runs(period int64) iter.Seq2[int, Move] {
	return func(yield func(int, Move) bool) {
		for done, run := int64(0), m; done < m.Count; done += run.Count {
			run.Position = m.Position + done*m.Step
			run.Count = min(m.Count-done, (period-run.Position%period+m.Step-1)/m.Step)
			if !yield(int(done)*m.Pitch, run) {
				return
			}
		}
	}
}

// Concatenated is Storage whose sites lie in several others, one after another and equally many in each.
type Concatenated struct {
	Parts []Storage
	Each  int64
}

// Fetch implements Storage.
func (c Concatenated) Fetch(dst []byte, m Move) {
	for offset, run := range m.Runs(c.Each) {
		part := c.Parts[run.Position/c.Each]
		run.Position %= c.Each
		part.Fetch(dst[offset:], run)
	}
}
