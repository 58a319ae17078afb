package lattice

import (
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"
)

// A site's two rotations depend on its rank modulo these.
const periodA, periodB = 29, 31

const (
	// Up to this size, one table of 29×31 classes stays in the cache and is quick to finish.
	maxSmallSite = 48
	// Past this size, a CRC for each site is as fast as folding.
	maxFoldedSite = 1024
)

// A summer takes the checksum of pieces. CRC-32 is affine, so it XORs together
// the sites that get the same rotation, and takes one CRC for each such class.
type summer struct {
	siteSize int
	periods  []int      // of the folds in use
	folds    [2][2]fold // for each period, for runs of step 1 and 2
	sum      Checksum
	runs     []run
}

// A fold keeps the class of rank r in slot r/step (modulo its period), so that
// a run's sites fall in consecutive slots.
type fold struct {
	slots []byte
	// flips marks each slot whose count of sites differs in parity from the one before.
	flips [periodA*periodB + 1]bool
}

var (
	summers      = sync.Pool{New: func() any { return new(summer) }}
	jointPeriod  = []int{periodA * periodB}
	splitPeriods = []int{periodA, periodB}
)

func newSummer(siteSize, length int) *summer {
	s := summers.Get().(*summer)
	s.siteSize, s.sum, s.periods = siteSize, Checksum{}, nil
	// Folding pays only with several sites to a class.
	switch sites := length / siteSize; {
	case siteSize <= maxSmallSite && sites >= 4*periodA*periodB:
		s.periods = jointPeriod
	case siteSize <= maxFoldedSite && sites >= 4*(periodA+periodB):
		s.periods = splitPeriods
	}
	return s
}

func (s *summer) add(p piece) {
	if p.size < s.siteSize {
		s.sum.add(partialCRC(p.data, p.skip, s.siteSize-p.skip-p.size), p.runs[0].rank)
		return
	}
	data := p.data
	for _, r := range p.runs {
		for i, period := range s.periods {
			s.folds[i][r.step-1].add(data, r, period, s.siteSize)
		}
		if s.periods == nil {
			for i := range r.count {
				s.sum.add(crc32.ChecksumIEEE(data[int(i)*s.siteSize:][:s.siteSize]), r.rank+i*r.step)
			}
		}
		data = data[int(r.count)*s.siteSize:]
	}
}

func (f *fold) add(data []byte, r run, period, siteSize int) {
	if len(f.slots) == 0 {
		f.slots = slices.Grow(f.slots, period*siteSize)[:period*siteSize]
		clear(f.slots)
		clear(f.flips[:])
	}
	slot := int(r.rank % int64(period))
	if r.step == 2 { // periods are odd, so this halves
		slot = (slot + slot%2*period) / 2
	}
	for count := int(r.count); count > 0; slot = 0 {
		n := min(count, period-slot)
		xorInto(f.slots[slot*siteSize:][:n*siteSize], data)
		f.flips[slot], f.flips[slot+n] = !f.flips[slot], !f.flips[slot+n]
		data, count = data[n*siteSize:], count-n
	}
}

// finish returns the checksum, and gives up the summer.
func (s *summer) finish() Checksum {
	for i, period := range s.periods {
		for step := 1; step <= 2; step++ {
			if f := &s.folds[i][step-1]; len(f.slots) > 0 {
				s.sum = s.sum.Combine(f.checksum(period, step, s.siteSize))
				f.slots = f.slots[:0]
			}
		}
	}
	sum := s.sum
	summers.Put(s)
	return sum
}

func (f *fold) checksum(period, step, siteSize int) (sum Checksum) {
	crcOfZeros, odd := partialCRC(nil, 0, siteSize), false
	for slot := range period {
		crc := crc32.ChecksumIEEE(f.slots[slot*siteSize:][:siteSize])
		if odd = odd != f.flips[slot]; !odd {
			crc ^= crcOfZeros
		}
		if period%periodA == 0 {
			sum.A ^= bits.RotateLeft32(crc, slot*step%periodA)
		}
		if period%periodB == 0 {
			sum.B ^= bits.RotateLeft32(crc, slot*step%periodB)
		}
	}
	return sum
}
