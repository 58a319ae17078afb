package qio

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/system/fault"
)

// A table says where the sites of a box lie. For each, in rank order, it holds
// (volume+1)<<indexBits | index in that volume's frame. Then comes each volume's
// count of such sites, and last a CRC of all that.
type table struct {
	index   *SiteIndex
	layout  *lattice.Layout
	entries []byte
	cached  bool
	// For each volume, where in its list every markDistance-th site of the box stands. Nil if the box is the lattice.
	marks [][]int64
}

const (
	indexBits    = 40
	entrySize    = 8
	markDistance = 4096
)

func (t *table) length() int64 { return t.layout.Sites() + int64(len(t.index.lists)) + 1 }

func (t *table) entry(n int64) uint64 { return binary.NativeEndian.Uint64(t.entries[n*entrySize:]) }

func (t *table) setEntry(n int64, value uint64) {
	binary.NativeEndian.PutUint64(t.entries[n*entrySize:], value)
}

func (t *table) count(volume int) int64 { return int64(t.entry(t.layout.Sites() + int64(volume))) }

// crc is never 0, so that a table of zeros is not sound.
func (t *table) crc() uint64 {
	return 1<<32 | uint64(crc32.ChecksumIEEE(t.entries[:len(t.entries)-entrySize]))
}

func (t *table) sound() bool { return t.entry(t.length()-1) == t.crc() }

// fill enters every listed site in entries, which must be zeros.
func (t *table) fill() error {
	volumes, sites := t.index.file.volumes, t.index.file.HeaderExtents().Volume()
	for v, list := range t.index.lists {
		var count uint64
		for rank := range list.ranks(0) {
			if rank < 0 || rank >= sites {
				return errs.Damagedf("%s: its site list has the rank %d, but the lattice has only %d sites", volumes[v].Path, uint64(rank), sites)
			}
			position, inBox := t.layout.Position(rank)
			if !inBox {
				continue
			}
			if other := t.entry(position) >> indexBits; other != 0 {
				return errs.Damagedf("%s: the site lists overlap: site %d is also in %s", volumes[v].Path, rank, volumes[other-1].Path)
			}
			t.setEntry(position, uint64(v+1)<<indexBits|count)
			count++
		}
		t.setEntry(t.layout.Sites()+int64(v), count)
	}
	t.setEntry(t.length()-1, t.crc())
	return nil
}

// setMarks lets appendRanks start anywhere in a hypercube, whose frames hold only some of the listed sites.
func (t *table) setMarks() {
	if t.layout.Sites() == t.index.file.HeaderExtents().Volume() {
		return
	}
	t.marks = make([][]int64, len(t.index.lists))
	for v, list := range t.index.lists {
		var at, count int64
		for rank := range list.ranks(0) {
			if _, inBox := t.layout.Position(rank); inBox {
				if count%markDistance == 0 {
					t.marks[v] = append(t.marks[v], at)
				}
				count++
			}
			at++
		}
	}
}

// appendRanks appends the ranks of count sites of a volume's frame, from its first-th on.
func (t *table) appendRanks(ranks lattice.SiteList, volume int, first, count int64) lattice.SiteList {
	start, skip := first, int64(0)
	if t.marks != nil && first/markDistance < int64(len(t.marks[volume])) {
		start, skip = t.marks[volume][first/markDistance], first%markDistance
	}
	sites := uint64(t.index.file.HeaderExtents().Volume())
	for rank := range t.index.lists[volume].ranks(start) {
		inBox := uint64(rank) < sites
		if t.marks != nil {
			_, inBox = t.layout.Position(rank)
		}
		switch {
		case !inBox:
		case skip > 0:
			skip--
		default:
			ranks = append(ranks, rank)
		}
		if int64(len(ranks)) == count {
			return ranks
		}
	}
	fault.Raise(errs.Damagedf("%s: its site list is no longer what it was", t.index.file.volumes[volume].Path))
	return nil
}
