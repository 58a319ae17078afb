package milc

import (
	"fmt"
	"io"
)

// ReadPositions reads the site list, and returns for each rank the place where
// that site is stored. No checksum covers the list, so it must name every site once.
func (h Header) ReadPositions(file io.ReaderAt) ([]uint32, error) {
	volume, order := h.volume(), byteOrder(h.BigEndian)
	positions, seen := make([]uint32, volume), make([]uint64, (volume+63)/64)
	buffer := make([]byte, min(4*volume, 1<<16))
	for position := int64(0); position < volume; {
		ranks := buffer[:min(int64(len(buffer)), 4*(volume-position))]
		if n, err := file.ReadAt(ranks, ListOffset+4*position); n < len(ranks) {
			return nil, err
		}
		for ; len(ranks) > 0; ranks, position = ranks[4:], position+1 {
			rank := order.Uint32(ranks)
			if int64(rank) >= volume {
				return nil, fmt.Errorf("entry %d of the site list is %d, but the lattice has %d sites", position, rank, volume)
			}
			if seen[rank/64]&(1<<(rank%64)) != 0 {
				return nil, fmt.Errorf("entries %d and %d of the site list are both %d", positions[rank], position, rank)
			}
			seen[rank/64] |= 1 << (rank % 64)
			positions[rank] = uint32(position)
		}
	}
	return positions, nil
}
