package lattice

import (
	"crypto/subtle"
	"hash/crc32"
	"slices"
	"sync"
)

const (
	// Sites whose ranks agree modulo 29×31 get the same two rotations.
	classes = 29 * 31
	// halve×2 is 1 modulo classes.
	halve = 450
	// For larger sites, a CRC each is as fast as folding.
	maxFoldedSite = 128
)

// A summer takes the checksum of pieces. CRC-32 is affine, so for small sites it
// XORs all sites of a class together first, and takes one CRC for each class.
type summer struct {
	siteSize int
	folding  bool
	folds    [2]fold // for runs of step 1 and 2
	sum      Checksum
	runs     []run
}

// A fold keeps class c in slot c/step (modulo classes), so that a run's sites
// fall in consecutive slots.
type fold struct {
	slots []byte
	// flips marks each slot whose count of sites differs in parity from the one before.
	flips [classes + 1]bool
}

var summers = sync.Pool{New: func() any { return new(summer) }}

func newSummer(siteSize, length int) *summer {
	s := summers.Get().(*summer)
	s.siteSize, s.sum = siteSize, Checksum{}
	s.folding = siteSize <= maxFoldedSite && length >= 4*classes*siteSize
	return s
}

func (s *summer) add(p piece) {
	if p.size < s.siteSize {
		s.sum.add(partialCRC(p.data, p.skip, s.siteSize-p.skip-p.size), p.runs[0].rank)
		return
	}
	data := p.data
	for _, r := range p.runs {
		if s.folding {
			s.folds[r.step-1].add(data, r, s.siteSize)
		} else {
			for i := range r.count {
				s.sum.add(crc32.ChecksumIEEE(data[int(i)*s.siteSize:][:s.siteSize]), r.rank+i*r.step)
			}
		}
		data = data[int(r.count)*s.siteSize:]
	}
}

func (f *fold) add(data []byte, r run, siteSize int) {
	if len(f.slots) == 0 {
		f.slots = slices.Grow(f.slots, classes*siteSize)[:classes*siteSize]
		clear(f.slots)
		clear(f.flips[:])
	}
	slot := int(r.rank % classes)
	if r.step == 2 {
		slot = slot * halve % classes
	}
	for count := int(r.count); count > 0; slot = 0 {
		n := min(count, classes-slot)
		slots := f.slots[slot*siteSize:][:n*siteSize]
		subtle.XORBytes(slots, slots, data)
		f.flips[slot], f.flips[slot+n] = !f.flips[slot], !f.flips[slot+n]
		data, count = data[len(slots):], count-n
	}
}

// finish returns the checksum, and gives up the summer.
func (s *summer) finish() Checksum {
	for i := range s.folds {
		if f := &s.folds[i]; len(f.slots) > 0 {
			s.sum = s.sum.Combine(f.checksum(int64(i+1), s.siteSize))
			f.slots = f.slots[:0]
		}
	}
	sum := s.sum
	summers.Put(s)
	return sum
}

func (f *fold) checksum(step int64, siteSize int) (sum Checksum) {
	crcOfZeros, odd := partialCRC(nil, 0, siteSize), false
	for slot := range classes {
		crc := crc32.ChecksumIEEE(f.slots[slot*siteSize:][:siteSize])
		if odd = odd != f.flips[slot]; !odd {
			crc ^= crcOfZeros
		}
		sum.add(crc, int64(slot)*step)
	}
	return sum
}
