package flat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qiofs/qiofs/codec/nersc"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// NERSC is the format of the NERSC gauge archive.
var NERSC = define(format.Format{
	Name: "nersc", Endings: []string{".nersc"},
	Recognise: func(head []byte, _ int64) bool { return nersc.Recognise(head) },
	Doubtful:  true, // Grid keeps the states of its random numbers under such headers
	Writing:   &format.Writing{Bits: []int{64, 32}, DropsRows: true, Claims: true, GParity: true, Fit: fitNERSC},
}, parseNERSC, writeNERSC)

func parseNERSC(c *configuration) error {
	head := c.head(16 << 10) // few headers need more
	h, headerSize, err := nersc.Parse(head)
	if err != nil {
		head = c.head(nersc.MaxHeader)
		h, headerSize, err = nersc.Parse(head)
	}
	if errors.Is(err, nersc.ErrGenerator) {
		return errs.NotLatticef("%w", err)
	} else if err != nil {
		return c.refusal(err)
	}
	header := headerxml.New(headerxml.NERSC)
	for _, e := range h.Entries {
		header.Entries = append(header.Entries, headerxml.Entry(e))
	}
	c.setHeader(header)
	if c.checksum = h.Value("CHECKSUM"); h.Checksum != nil && *h.Checksum == 0 { // a placeholder
		c.checksum, h.Checksum = "", nil
	}
	if c.checksum != "" {
		c.digest = nerscDigest{header: h, bigEndian: h.Order != nersc.Little}
	}
	r, start := c.findNERSCLinks(h, head, headerSize)
	r.Date = h.Value("CREATION_DATE")
	c.addPart("nersc-header", start)
	if err := c.addData("nersc-links", r); err != nil {
		return err
	}
	c.noteDoubts(h)
	c.settle = (&byteOrder{file: c, header: h}).settle
	return nil
}

// findNERSCLinks goes by the header, unless the size says otherwise. Grid calls links of any N SU3.
func (c *configuration) findNERSCLinks(h nersc.Header, head []byte, headerSize int) (_ reading, start int64) {
	r := linksReading(h.Dims[:], h.Colors, h.WordSize, h.Order != nersc.Little)
	r.rows = h.Rows % h.Colors
	// An editor may have left blank lines after the header, or a newline at the end. If both seem
	// to be there, one is a byte of a number. It is not the byte with the exponent.
	starts := []int64{int64(headerSize)}
	blank := head[headerSize : len(head)-len(bytes.TrimLeft(head[headerSize:], " \t\r\n"))]
	for i, b := range blank {
		if b == '\n' {
			starts = append(starts, int64(headerSize+i+1))
		}
	}
	if r.bigEndian {
		slices.Reverse(starts)
	}
	if i := slices.IndexFunc(starts, func(start int64) bool { return c.fits(start + r.size()) }); i >= 0 {
		return r, starts[i]
	}
	others := c.linkReadings(starts[0], h.Dims[:], r.bigEndian, h.WordSize, otherWordSize(h.WordSize))
	other, isConfirmed := c.confirmed(others, r, starts[0])
	if !isConfirmed {
		return r, int64(headerSize)
	}
	c.notef("its header says %.40s in %d bits, but its size and its data show %d rows of %d in %d bits, and it is read so",
		h.Value("DATATYPE"), 8*h.WordSize, other.asStored().Shape[1], other.Shape[2], 8*other.wordSize())
	return other, starts[0]
}

func (c *configuration) noteDoubts(h nersc.Header) {
	if c.checksum != "" && h.Checksum == nil {
		c.summary.Damage = append(c.summary.Damage, fmt.Errorf("%s: %w", c.options.Name, c.digest.Check(format.Share{})))
	}
	if r := c.reading; r.rows > 0 && h.Order != nersc.Unstated {
		if length := r.firstRow(c.file, c.data.Offset); length > 0.01 && length < 100 && !isUnit(length) {
			c.notef("its links are not unitary, yet it leaves out their last row: the row that is rebuilt is not the one that its writer had")
		}
	}
	for _, key := range []string{"PLAQUETTE", "LINK_TRACE"} {
		if text := h.Value(key); text != "" && nersc.ParseClaim(text) == nil {
			c.notef("%s = %.40q is not a number, so it cannot be tested", key, text)
		}
	}
}

// A byteOrder settles which one a NERSC file has. That can take a pass over the links, so it waits until they are wanted.
type byteOrder struct {
	file   *configuration
	header nersc.Header
	mu     sync.Mutex
	proven *reading // by the checksum

	sampled     sync.Once
	trueExtents lattice.Extents
}

// settle keeps the header's order, which is big-endian if it names none, unless the data shows the other.
func (o *byteOrder) settle() (reading, format.Digest, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	c, r := o.file, o.file.reading
	first := disk.SpanOf(c.file, "", c.data.Offset, min(c.data.Length, 128)).All()
	asStated, reversed := beginsLikeLinks(first, r.wordSize(), r.bigEndian), beginsLikeLinks(first, r.wordSize(), !r.bigEndian)
	unstated := o.header.Order == nersc.Unstated
	switch {
	case c.checksum == "":
		r.bigEndian = r.bigEndian != (reversed && !asStated && (unstated || len(c.claims.List) > 0))
		return r, c.digest, nil
	case o.proven != nil:
		r = *o.proven
	case asStated && (!reversed || !unstated): // nearly every file
	case sumsUp(c.data, c.digest):
		o.proven = &r
	case sumsUp(c.data, nerscDigest{header: o.header, bigEndian: !r.bigEndian}):
		r.bigEndian = !r.bigEndian
		o.proven = &r
	}
	o.sampled.Do(func() { o.trueExtents = c.exchangedExtents(r) })
	return r, nerscDigest{o.header, r.bigEndian, o.trueExtents}, nil
}

type nerscDigest struct {
	header    nersc.Header
	bigEndian bool
	// trueExtents is nil unless the header has them in a wrong order, which the sum cannot see.
	trueExtents lattice.Extents
}

func (d nerscDigest) Sum(_ int, _ int64, data []byte) format.Share {
	return format.Share{nersc.Sum(data, d.bigEndian)}
}

func (nerscDigest) Add(a, b format.Share) format.Share { return format.Share{a[0] + b[0]} }

func (d nerscDigest) Check(total format.Share) error {
	switch {
	case d.header.Checksum == nil:
		return errs.Damagedf("the checksum is unreadable: expected up to 8 hexadecimal digits, found %.40q", d.header.Value("CHECKSUM"))
	case total[0] != *d.header.Checksum:
		return errs.Damagedf("%w: the NERSC header says %x, but the links give %x", errs.ErrChecksum, *d.header.Checksum, total[0])
	case d.trueExtents != nil:
		return errs.Damagedf("the NERSC header has the extents %s, but the links give its plaquette only on %s: correct its DIMENSION lines",
			lattice.Extents(d.header.Dims[:]), d.trueExtents)
	default:
		return nil
	}
}

// fitNERSC lets only the last row be missing, since a reader rebuilds links of SU(N).
func fitNERSC(d field.Description) error {
	links, err := linksOf(d, 2, 3, 4, 5, 6, 7, 8, 9)
	if err == nil && links.Rows < links.Colors-1 {
		return fmt.Errorf("cannot hold these links with %d of their %d rows: leave out %v", links.Rows, links.Colors, advice.OptionRows)
	}
	return err
}

// writeNERSC writes big-endian, since MILC misreads the other order and QDP++ refuses it.
func writeNERSC(ctx context.Context, out *newFile, o format.Output) error {
	h := nersc.Header{
		Dims: [4]int(o.Extents), Rows: o.Shape[1], Colors: o.Shape[2], WordSize: o.Element.Word().Size(), Order: nersc.Big,
		Checksum: new(uint32), Plaquette: &o.Measured.Plaquette, LinkTrace: &o.Measured.LinkTrace,
		Entries: append([]nersc.Entry{{Key: "CREATION_DATE", Value: o.Date}}, headerxml.NERSCEntries(o.XML)...),
	}
	for d, conjugated := range o.GParity {
		if conjugated {
			h.Entries = append(h.Entries, nersc.Entry{Key: fmt.Sprint("BOUNDARY_", d+1), Value: "GPARITY"})
		}
	}
	if o.Number != nil {
		h.Entries = append(h.Entries, nersc.Entry{Key: "SEQUENCE_NUMBER", Value: strconv.FormatInt(*o.Number, 10)})
	}
	if keys := h.LongLabels(); keys != nil {
		report.Notef(ctx, "cut short, as QDP++ cannot read longer lines in a NERSC header: %.200s", strings.Join(keys, ", "))
	}
	err := writeSites(ctx, out, int64(len(h.Marshal())), o.Source, field.StoredView, func(block []byte, _ int64) {
		*h.Checksum += nersc.Sum(block, true)
	})
	if err != nil {
		return err
	}
	_, err = out.WriteAt(h.Marshal(), 0)
	return err
}
