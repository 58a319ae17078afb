package records

import (
	"bufio"
	"encoding/binary"
	"io"
	"iter"
	"math"

	"github.com/qiofs/qiofs/codec/frame"
)

// A siteList is the ranks of a volume's sites, in stored order.
type siteList struct {
	span
	width int64 // 4 or 8 bytes a rank
}

func isSiteList(f frame.Frame) bool { return roleOf(f.Type) == roleSiteList }

// ranks needs a guard.
func (l siteList) ranks() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		buffer := make([]byte, min(l.Length, 32<<10))
		for at := int64(0); at < l.Length; at += int64(len(buffer)) {
			batch := buffer[:min(int64(len(buffer)), l.Length-at)]
			for l.read(batch, at); int64(len(batch)) >= l.width; batch = batch[l.width:] {
				rank := int64(binary.BigEndian.Uint32(batch))
				if l.width == 8 {
					rank = int64(binary.BigEndian.Uint64(batch))
				}
				if !yield(rank) {
					return
				}
			}
		}
	}
}

// isWide tells a list of 64-bit ranks in a set that may mix both widths: read
// as such, a list of 32-bit ranks soon leaves the lattice.
func isWide(list span, sites int64) bool {
	for rank := range (siteList{list, 8}).ranks() {
		if rank < 0 || rank >= sites {
			return false
		}
	}
	return list.Length%8 == 0
}

// rankWidth returns the bytes that a list needs for each of the ranks.
func rankWidth(ranks iter.Seq[int64], sites int64) int64 {
	if sites > math.MaxUint32+1 {
		for rank := range ranks {
			if rank > math.MaxUint32 {
				return 8
			}
		}
	}
	return 4
}

func writeRanks(w io.Writer, ranks iter.Seq[int64], width int64) error {
	out := bufio.NewWriter(w)
	var word [8]byte
	for rank := range ranks {
		binary.BigEndian.PutUint64(word[:], uint64(rank))
		if _, err := out.Write(word[8-width:]); err != nil {
			return err
		}
	}
	return out.Flush()
}
