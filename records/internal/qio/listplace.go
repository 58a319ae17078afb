package qio

import (
	"iter"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// List returns a volume's site list, and the bytes that each rank takes in it.
func (x *SiteIndex) List(volume int) (list disk.Span, width int64) {
	return x.lists[volume].Span, x.lists[volume].width
}

// RanksIn yields the ranks in a site list, for a process that has no index of the whole set. It needs a guard.
func RanksIn(list disk.Span, width int64) iter.Seq[int64] { return siteList{list, width}.ranks(0) }
