// Package flat reads and writes the files that are one field after a header.
//
// Each format is one file here, which calls [define] with two functions. One parses the
// header with the format's codec and fills in a [configuration]: the open file, whose
// [reading] says what the bytes after the header mean. Where a header allows several
// readings, the numbers decide. The other function fills a [newFile].
package flat

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

// A configuration is an open file. It never changes once it is indexed.
type configuration struct {
	file    *disk.Contents
	options format.Options
	watch   *disk.Watch
	summary format.Summary

	raw     []disk.Span // tiles the file
	data    disk.Span
	reading reading
	xml     []byte
	claims  format.Claims
	// checksum is as the format spells it, or "" if the file has none. digest tests it.
	checksum string
	digest   format.Digest
	// settle, if not nil, gives the final reading and digest. That may take a pass over the
	// file, so it is put off until the data is wanted, and a listing stays quick.
	settle func() (reading, format.Digest, error)
}

// define completes a Format with the functions that read and write its files. Either may be nil.
// The errors of parse need not name the file.
func define(f format.Format, parse func(*configuration) error, fill filler) format.Format {
	if parse != nil {
		f.Open = opener(f.Name, parse)
	}
	if fill != nil {
		f.Writing.OneField, f.Writing.Create = true, creator(f.Name, fill)
	}
	return f
}

func opener(name string, parse func(*configuration) error) func(*disk.Contents, format.Options) (format.Index, error) {
	return func(file *disk.Contents, options format.Options) (format.Index, error) {
		c := &configuration{file: file, options: options, summary: format.Summary{Format: name}, digest: format.Unchecked{}}
		var header []byte
		err := disk.Guard(func() (err error) {
			if err = parse(c); err == nil {
				header = c.metadata()
			}
			return err
		})
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("%s: %w", options.Name, err)
		}
		c.summary.Extents = c.reading.Extents
		size := file.Size()
		c.watch = disk.NewWatch(options.Name, func() bool {
			now, err := file.Version()
			return err == nil && now.Size == size && bytes.Equal(c.metadata(), header)
		})
		c.watch.Add(file)
		return c, nil
	}
}

// metadata returns the bytes that the index was made from.
func (c *configuration) metadata() (data []byte) {
	for _, span := range c.raw {
		if span.Type != siteListType && span.Type != c.data.Type {
			data = append(data, span.All()...)
		}
	}
	return data
}

// head returns up to length of the file's first bytes.
func (c *configuration) head(length int64) []byte {
	return disk.SpanOf(c.file, "", 0, min(length, c.file.Size())).All()
}

// end returns where the parts that have been added end.
func (c *configuration) end() int64 {
	if len(c.raw) == 0 {
		return 0
	}
	return c.raw[len(c.raw)-1].End
}

// addPart names the next bytes of the file, for raw/.
func (c *configuration) addPart(name string, length int64) {
	c.raw = append(c.raw, disk.SpanOf(c.file, name, c.end(), length))
}

// fits reports whether the file ends at end, but for a final newline that an editor added.
func (c *configuration) fits(end int64) bool {
	rest := c.file.Size() - end
	return rest == 0 || rest > 0 && rest <= maxNewline && len(bytes.Trim(disk.SpanOf(c.file, "", end, rest).All(), "\r\n")) == 0
}

// maxNewline is the bytes in two line ends. It is less than any site has.
const maxNewline = 4

// mayFit is fits for a Recognise, which sees only the size.
func mayFit(size, end int64) bool { return size >= end && size <= end+maxNewline }

// addData says that the rest of the file is the field, and how it is read.
func (c *configuration) addData(name string, r reading) error {
	start := c.end()
	if !c.fits(start + r.size()) {
		return errs.Damagedf("%s: wrong size: expected %d bytes (a header of %d, and %d of data on %s), found %d",
			c.summary.Format, start+r.size(), start, r.size(), r.Extents, c.file.Size())
	}
	c.addPart(name, r.size())
	c.reading, c.data = r, c.raw[len(c.raw)-1]
	if rest := c.file.Size() - c.end(); rest > 0 {
		c.addPart("newline", rest)
	}
	return nil
}

// setHeader makes a header the record's XML, and takes its claims.
func (c *configuration) setHeader(header headerxml.Document) {
	c.xml, c.claims = header.Marshal(), header.Claims()
}

// setBinaryHeader is setHeader for a format that has the extents and one double, which stands in for a checksum.
func (c *configuration) setBinaryHeader(root, key string, number float64, more ...headerxml.Entry) {
	entries := append(extentEntries(c.reading.Extents), headerxml.Entry{Key: key, Value: fmt.Sprint(number)})
	c.setHeader(headerxml.New(root, append(entries, more...)...))
	claim := format.Claim{Plaquette: &number}
	if len(c.claims.List) > 0 {
		claim = c.claims.List[0]
	}
	if key != headerxml.PlaquetteKey {
		claim = format.Claim{Norm: &number}
	}
	claim.Exact = true
	c.claims.List = []format.Claim{claim}
}

func extentEntries(extents []int) (entries []headerxml.Entry) {
	for axis, n := range extents {
		entries = append(entries, headerxml.Entry{Key: "n" + "xyzt"[axis:axis+1], Value: strconv.Itoa(n)})
	}
	return entries
}

func (c *configuration) notef(text string, args ...any) {
	c.summary.Notes = append(c.summary.Notes, c.options.Name+": "+fmt.Sprintf(text, args...))
}

// refusal gives a codec's error its class.
func (c *configuration) refusal(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return errs.Unsupportedf("%s: %w", c.summary.Format, err)
	}
	return errs.Damagedf("%s: %w", c.summary.Format, err)
}

func (c *configuration) Watch() *disk.Watch       { return c.watch }
func (c *configuration) Summary() format.Summary  { return c.summary }
func (c *configuration) XML() []byte              { return nil }
func (c *configuration) NumRecords() int          { return 1 }
func (c *configuration) Record(int) format.Record { return record{c} }
func (c *configuration) RawCount() int            { return len(c.raw) }
func (c *configuration) RawEditable(int) bool     { return false }
func (c *configuration) Raw(n int) disk.Span      { return c.raw[n] }

// A record is a configuration as a format.Record. The header is the record's XML, not the file's.
type record struct{ file *configuration }

func (r record) Claims() format.Claims { return r.file.claims }
func (r record) XML() []byte           { return slices.Clone(r.file.xml) }
func (r record) LFN() []byte           { return nil }
func (r record) ChecksumXML() []byte   { return nil }

func (r record) Heading() format.Heading {
	return format.Heading{Description: r.file.reading.Description, Checkable: r.file.checksum != "", OwnChecksum: r.file.checksum}
}

func (r record) Stored() (_ format.Stored, err error) {
	reading, digest := r.file.reading, r.file.digest
	if r.file.settle != nil {
		reading, digest, err = r.file.settle()
	}
	return format.Stored{Parts: []disk.Span{r.file.data}, SiteSize: reading.unitSize(), Digest: digest, Source: reading.source}, err
}

// Carried implements format.Index. A file of one field has no metadata but its record's.
func (c *configuration) Carried() format.CarriedFile { return format.CarriedFile{} }

// Carried implements format.Record. The header goes with the field as its XML.
func (r record) Carried() format.Carried {
	return format.Carried{Metadata: format.Metadata{XML: r.XML()}}
}
