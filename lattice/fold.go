package lattice

import (
	"hash/crc32"
	"slices"
	"sync"
)

// A site's two rotations depend on its rank modulo these.
const (
	periodA, periodB = 29, 31
	jointPeriod      = periodA * periodB
)

const (
	// Up to this size, one table of 29×31 classes stays in the cache and is quick to finish.
	maxSmallSite = 48
	// Past this size, a CRC for each site is as fast as folding.
	maxFoldedSite = 1024
	// Memory gives several rows of a fold at once faster than one after another.
	maxRows = 8
)

// A summer takes the checksum of pieces. CRC-32 is affine, so it XORs together
// the sites that get the same rotation, and takes one CRC for each such class.
type summer struct {
	siteSize    int
	method      method
	a, b, joint [2]fold // for runs of step 1 and 2
	sum         Checksum
	runs        []run
}

// A method is how a summer takes whole sites.
type method uint8

const (
	crcOfEach method = iota
	foldTwice        // into a and b
	foldOnce         // into joint, which goes into a and b at the end
)

// A fold keeps the class of rank r in slot r/step (modulo its period), so that
// a run's sites fall in consecutive slots.
type fold struct {
	slots []byte
	// flips marks each slot whose count of sites differs in parity from the one before.
	flips [jointPeriod + 1]bool
}

var summers = sync.Pool{New: func() any { return new(summer) }}

func newSummer(siteSize, length int) *summer {
	s := summers.Get().(*summer)
	s.siteSize, s.sum, s.method = siteSize, Checksum{}, crcOfEach
	// Folding pays only with several sites to a class.
	switch sites := length / siteSize; {
	case siteSize <= maxSmallSite && sites >= 4*jointPeriod:
		s.method = foldOnce
	case siteSize <= maxFoldedSite && sites >= 4*(periodA+periodB):
		s.method = foldTwice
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
		switch {
		case s.method == foldOnce && r.step <= 2:
			s.joint[r.step-1].add(data, r, jointPeriod, s.siteSize)
		case s.method == foldTwice && r.step <= 2:
			s.foldTwice(data, r)
		default:
			for i := range r.count {
				s.sum.add(crc32.ChecksumIEEE(data[int(i)*s.siteSize:][:s.siteSize]), r.rank+i*r.step)
			}
		}
		data = data[int(r.count)*s.siteSize:]
	}
}

func (s *summer) foldTwice(data []byte, r run) {
	s.a[r.step-1].add(data, r, periodA, s.siteSize)
	s.b[r.step-1].add(data, r, periodB, s.siteSize)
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
		n, rows := min(count, period-slot), 1
		if n == period {
			rows = min(count/period, maxRows)
		}
		xorInto(f.slots[slot*siteSize:][:n*siteSize], data[:rows*n*siteSize])
		if rows%2 == 1 {
			f.flips[slot], f.flips[slot+n] = !f.flips[slot], !f.flips[slot+n]
		}
		data, count = data[rows*n*siteSize:], count-rows*n
	}
}

// finish returns the checksum, and gives up the summer.
func (s *summer) finish() Checksum {
	sum := s.sum
	if s.method != crcOfEach {
		crcOfZeros := partialCRC(nil, 0, s.siteSize)
		sum = sum.Combine(s.drain(1, crcOfZeros)).Combine(s.drain(2, crcOfZeros))
	}
	summers.Put(s)
	return sum
}

// drain returns the checksum of the runs of one step, and empties their folds.
func (s *summer) drain(step int64, crcOfZeros uint32) (sum Checksum) {
	a, b, joint := &s.a[step-1], &s.b[step-1], &s.joint[step-1]
	if len(joint.slots) > 0 {
		s.foldTwice(joint.slots, run{rank: 0, step: step, count: jointPeriod})
		sum = joint.correction(step, s.siteSize, crcOfZeros)
	}
	sum.A ^= a.checksum(step, s.siteSize, crcOfZeros).A
	sum.B ^= b.checksum(step, s.siteSize, crcOfZeros).B
	a.slots, b.slots, joint.slots = a.slots[:0], b.slots[:0], joint.slots[:0]
	return sum
}

// checksum is right only in the half that has the fold's period.
func (f *fold) checksum(step int64, siteSize int, crcOfZeros uint32) Checksum {
	sum := f.correction(step, siteSize, crcOfZeros)
	for slot := range len(f.slots) / siteSize {
		sum.add(crc32.ChecksumIEEE(f.slots[slot*siteSize:][:siteSize]), int64(slot)*step)
	}
	return sum
}

// correction makes up for summing each slot as one site: the CRCs of an even
// number of sites differ from the CRC of their XOR by that of zeros.
func (f *fold) correction(step int64, siteSize int, crcOfZeros uint32) (sum Checksum) {
	odd := false
	for slot := range len(f.slots) / siteSize {
		odd = odd != f.flips[slot]
		if !odd {
			sum.add(crcOfZeros, int64(slot)*step)
		}
	}
	return sum
}
