package lattice

import "iter"

const (
	// pieceSize keeps a piece in the first-level cache from its fetch to its swap.
	pieceSize = 16 << 10
	// summedPieceSize keeps a piece in the second-level cache from its first fold to its second.
	summedPieceSize = 512 << 10
)

// Encoding is how the words of a field are laid out in bytes.
type Encoding struct {
	SiteSize, WordSize int
	BigEndian          bool
}

// Translation presents a field in one site order and byte order, from storage
// that may have others. Goroutines may share one if they can share its Storage.
type Translation struct {
	Storage  Storage
	Stored   *Layout  // where Storage keeps each site
	Encoding Encoding // of Storage

	Sites     Sequence // the sites to present, all of which Stored must hold
	BigEndian bool     // the byte order to present
}

// Read fills dst with the bytes from offset on, which must all exist.
// Offset and length must be multiples of the word size.
func (t *Translation) Read(dst []byte, offset int64) { t.read(dst, offset, false) }

// ReadSum is Read that also returns those bytes' share of the field's checksum.
// The shares of ranges that tile the field combine to its checksum.
func (t *Translation) ReadSum(dst []byte, offset int64) Checksum { return t.read(dst, offset, true) }

func (t *Translation) read(dst []byte, offset int64, summed bool) Checksum {
	s, storage := newSummer(t.Encoding.SiteSize, len(dst)), t.Stored.ByRank(t.Storage)
	for p := range s.pieces(t.Sites, dst, offset, pieceSize) {
		rest := p.data
		for _, r := range p.runs {
			storage.Fetch(rest, Move{r.rank, r.step, r.count, p.skip, p.size, p.size})
			rest = rest[int(r.count)*p.size:]
		}
		bigEndian := t.Encoding.BigEndian
		if summed { // the checksum is of big-endian bytes
			if !bigEndian {
				SwapWords(p.data, t.Encoding.WordSize)
			}
			bigEndian = true
			s.add(p)
		}
		if bigEndian != t.BigEndian {
			SwapWords(p.data, t.Encoding.WordSize)
		}
	}
	return s.finish()
}

// Sum returns the share of a field's checksum that data makes up, where data is
// big-endian and starts at the given byte offset in the sequence of sites.
func Sum(sites Sequence, siteSize int, data []byte, offset int64) Checksum {
	s := newSummer(siteSize, len(data))
	for p := range s.pieces(sites, data, offset, summedPieceSize) {
		s.add(p)
	}
	return s.finish()
}

// A piece is some whole sites, or a part of one site.
type piece struct {
	data       []byte
	runs       []run
	skip, size int // the part of each site
}

// pieces cuts a range at the edges of sites, since a checksum treats part of a site differently.
func (s *summer) pieces(sites Sequence, data []byte, offset int64, maxSize int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		siteSize := int64(s.siteSize)
		for len(data) > 0 {
			p, count := piece{skip: int(offset % siteSize), size: s.siteSize}, 1
			if p.skip > 0 || len(data) < s.siteSize {
				p.size = min(len(data), s.siteSize-p.skip)
			} else {
				count = max(1, min(len(data), maxSize)/s.siteSize)
			}
			s.runs = sites.appendRuns(s.runs[:0], offset/siteSize, int64(count))
			p.runs, p.data = s.runs, data[:count*p.size]
			if !yield(p) {
				return
			}
			data, offset = data[len(p.data):], offset+int64(len(p.data))
		}
	}
}
