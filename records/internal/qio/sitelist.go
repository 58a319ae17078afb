package qio

import (
	"bufio"
	"encoding/binary"
	"io"
	"iter"
	"math"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// A siteList is the ranks of a volume's sites, in stored order.
type siteList struct {
	disk.Span
	width int64 // 4 or 8 bytes a rank
}

func (l siteList) sites() int64 { return l.Length / l.width }

// ranks yields the ranks from the list's first-th on.
func (l siteList) ranks(first int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		var buffer [4096]byte
		for at := first * l.width; at < l.Length; at += int64(len(buffer)) {
			batch := buffer[:min(int64(len(buffer)), l.Length-at)]
			for l.Read(batch, at); int64(len(batch)) >= l.width; batch = batch[l.width:] {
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
func isWide(list disk.Span, sites int64) bool {
	for rank := range (siteList{list, 8}).ranks(0) {
		if rank < 0 || rank >= sites {
			return false
		}
	}
	return list.Length%8 == 0
}

// RankWidth returns the bytes that a list needs for each of the ranks.
func RankWidth(ranks iter.Seq[int64], sites int64) int64 {
	if sites > math.MaxUint32+1 {
		for rank := range ranks {
			if rank > math.MaxUint32 {
				return 8
			}
		}
	}
	return 4
}

// WriteRanks writes the data of a site list.
func WriteRanks(w io.Writer, ranks iter.Seq[int64], width int64) error {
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
