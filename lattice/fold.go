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
		switch s.method {
		case foldOnce:
			s.joint[r.step-1].add(data, r, jointPeriod, s.siteSize)
		case foldTwice:
			s.foldTwice(data, r)
		case crcOfEach:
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
		n := min(count, period-slot)
		xorInto(f.slots[slot*siteSize:][:n*siteSize], data)
		f.flips[slot], f.flips[slot+n] = !f.flips[slot], !f.flips[slot+n]
		data, count = data[n*siteSize:], count-n
	}
}

// finish returns the checksum, and gives up the summer.
func (s *summer) finish() Checksum {
	for i := 0; i < 2 && s.method != crcOfEach; i++ {
		step, crcOfZeros := int64(i+1), partialCRC(nil, 0, s.siteSize)
		if joint := &s.joint[i]; len(joint.slots) > 0 {
			s.foldTwice(joint.slots, run{rank: 0, step: step, count: jointPeriod})
			s.sum = s.sum.Combine(joint.drain(step, s.siteSize, crcOfZeros, func([]byte) uint32 { return 0 }))
		}
		s.sum.A ^= s.a[i].drain(step, s.siteSize, crcOfZeros, crc32.ChecksumIEEE).A
		s.sum.B ^= s.b[i].drain(step, s.siteSize, crcOfZeros, crc32.ChecksumIEEE).B
	}
	sum := s.sum
	summers.Put(s)
	return sum
}

// drain sums each slot as one site, and empties the fold. The CRCs of an even
// number of sites differ from the CRC of their XOR by that of zeros.
func (f *fold) drain(step int64, siteSize int, crcOfZeros uint32, crcOf func([]byte) uint32) (sum Checksum) {
	odd := false
	for slot := range len(f.slots) / siteSize {
		crc := crcOf(f.slots[slot*siteSize:][:siteSize])
		if odd = odd != f.flips[slot]; !odd {
			crc ^= crcOfZeros
		}
		sum.add(crc, int64(slot)*step)
	}
	f.slots = f.slots[:0]
	return sum
}
