package stage

import (
	"slices"
	"sort"
)

// A coverage is the bytes of a file that have been written so far. The zero coverage is empty.
type coverage struct {
	// Sorted stretches that do not touch, in pages so that no insertion moves many.
	pages [][]stretch
}

type stretch struct{ start, end int64 }

const maxPage = 512

// seek returns the place of the first stretch that ends at or after x.
func (c *coverage) seek(x int64) (page, i int) {
	page = sort.Search(len(c.pages), func(p int) bool { return c.pages[p][len(c.pages[p])-1].end >= x })
	if page == len(c.pages) {
		return page, 0
	}
	return page, sort.Search(len(c.pages[page]), func(i int) bool { return c.pages[page][i].end >= x })
}

// Add covers start up to, but not including, end.
func (c *coverage) Add(start, end int64) {
	if start >= end {
		return
	}
	page, i := c.seek(start)
	// Most writes lengthen one stretch, which needs no other to move.
	if page < len(c.pages) {
		if s := &c.pages[page][i]; s.start <= end && i+1 < len(c.pages[page]) && end < c.pages[page][i+1].start {
			s.start, s.end = min(s.start, start), max(s.end, end)
			return
		}
	}
	// Otherwise the new stretch swallows all that it touches.
	for page < len(c.pages) && c.pages[page][i].start <= end {
		start, end = min(start, c.pages[page][i].start), max(end, c.pages[page][i].end)
		c.remove(page, i)
		page, i = c.seek(start)
	}
	c.insert(page, i, stretch{start, end})
}

func (c *coverage) remove(page, i int) {
	c.pages[page] = slices.Delete(c.pages[page], i, i+1)
	if len(c.pages[page]) == 0 {
		c.pages = slices.Delete(c.pages, page, page+1)
	}
}

func (c *coverage) insert(page, i int, s stretch) {
	if len(c.pages) == 0 {
		c.pages = append(c.pages, nil)
	} else if page == len(c.pages) {
		page, i = page-1, len(c.pages[page-1])
	}
	c.pages[page] = slices.Insert(c.pages[page], i, s)
	if len(c.pages[page]) > maxPage {
		c.pages = slices.Insert(c.pages, page+1, slices.Clone(c.pages[page][maxPage/2:]))
		c.pages[page] = c.pages[page][:maxPage/2]
	}
}

// Next returns the first covered stretch that ends after x, and whether there is one.
func (c *coverage) Next(x int64) (start, end int64, found bool) {
	page, i := c.seek(x + 1)
	if page == len(c.pages) {
		return 0, 0, false
	}
	return c.pages[page][i].start, c.pages[page][i].end, true
}

// Contains reports whether all of start up to end is covered.
func (c *coverage) Contains(start, end int64) bool {
	from, to, found := c.Next(start)
	return start >= end || found && from <= start && end <= to
}

// Below returns a copy of what is covered below limit.
func (c *coverage) Below(limit int64) (below coverage) {
	for start, end, found := c.Next(0); found && start < limit; start, end, found = c.Next(end) {
		below.Add(start, min(end, limit))
	}
	return below
}
