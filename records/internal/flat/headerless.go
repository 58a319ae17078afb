package flat

import (
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Headerless is a file of links and nothing else, in rank order. It is read only on request,
// so all that Recognise asks is that the first numbers could be a link's.
var Headerless = define(format.Format{Name: "headerless", Recognise: recogniseHeaderless}, parseHeaderless, nil)

func recogniseHeaderless(head []byte, size int64) bool {
	return size >= 128 && slices.ContainsFunc([]int{4, 8}, func(wordSize int) bool {
		return beginsLikeLinks(head, wordSize, false) || beginsLikeLinks(head, wordSize, true)
	})
}

func parseHeaderless(c *configuration) error {
	extents, wordSize := c.options.Extents, c.options.WordSize
	if len(extents) != 4 || wordSize == 0 {
		return errs.Invalidf("links with no header need four extents and a precision: %v", advice.GiveExtentsAndPrecision)
	}
	readings := slices.Concat(c.linkReadings(0, extents, true, wordSize), c.linkReadings(0, extents, false, wordSize))
	if len(readings) == 0 {
		return errs.Invalidf("its %d bytes are not four links on each site of %s: those of SU(3) in %d bits take %d",
			c.file.Size(), extents, 8*wordSize, linksReading(extents, 3, wordSize, true).size())
	}
	r, isUnitary := c.confirmed(readings, readings[0], 0)
	if !isUnitary {
		return errs.Invalidf("as links on %s in %d bits, its numbers are not unitary in either byte order", extents, 8*wordSize)
	}
	// Each row of an SU(2) link would pass for a link with one row, so half a file has the size of a whole one.
	if sites := min(extents.Volume()/2, 16); r.rows == 1 && sites > 0 &&
		linksReading(lattice.Extents{int(sites), 1, 1, 1}, 2, wordSize, r.bigEndian).sample(c.file, 0).Unitary {
		return errs.Invalidf("it holds whole SU(2) links for only half of %s: it is cut short, or the extents are wrong", extents)
	}
	c.summary.UsedExtents, c.summary.UsedWordSize = true, true
	return c.addData("links", r)
}
