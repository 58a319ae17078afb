// Package flat reads and writes the files that are one gauge field after a
// header: NERSC, MILC and openQCD.
//
// Each format is one file here. It parses the header with its codec and fills in
// a [configuration], which is the file's format.Index and its only format.Record.
// To write, it is given links that already have the precision and the rows to be
// stored, and what was measured on them.
package flat

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
)

// A configuration is an open file. It never changes once it is indexed.
type configuration struct {
	watch   *disk.Watch
	summary format.Summary
	heading format.Heading
	claims  format.Claims
	xml     []byte
	// raw tiles the file. The first span is the header, and the last the links.
	raw    []disk.Span
	stored func() (format.Stored, error)
}

// A parser describes a file from its header, under a guard. Its errors need not name the file.
type parser func(file *disk.Contents, options format.Options) (*configuration, error)

// opener makes a Format's Open out of its parser.
func opener(name string, parse parser) func(*disk.Contents, format.Options) (format.Index, error) {
	return func(file *disk.Contents, options format.Options) (format.Index, error) {
		var c *configuration
		var header []byte
		err := disk.Guard(func() (err error) {
			if c, err = parse(file, options); err == nil {
				header = c.metadata()
			}
			return err
		})
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("%s: %w", options.Name, err)
		}
		c.summary.Format, c.summary.Extents = name, c.heading.Extents
		size := file.Size()
		c.watch = disk.NewWatch(options.Name, func() bool {
			now, err := file.Version()
			return err == nil && now.Size == size && bytes.Equal(c.metadata(), header)
		})
		c.watch.Add(file)
		return c, nil
	}
}

// metadata returns the bytes that the index was made from. It needs a guard.
func (c *configuration) metadata() (data []byte) {
	for _, span := range c.raw[:len(c.raw)-1] {
		if span.Type != siteListType {
			data = append(data, span.All()...)
		}
	}
	return data
}

func (c *configuration) notef(text string, args ...any) {
	c.summary.Notes = append(c.summary.Notes, fmt.Sprintf(text, args...))
}

func (c *configuration) links() disk.Span { return c.raw[len(c.raw)-1] }

func (c *configuration) Watch() *disk.Watch       { return c.watch }
func (c *configuration) Summary() format.Summary  { return c.summary }
func (c *configuration) XML() []byte              { return nil }
func (c *configuration) NumRecords() int          { return 1 }
func (c *configuration) Record(int) format.Record { return record{c} }
func (c *configuration) RawCount() int            { return len(c.raw) }
func (c *configuration) Raw(n int) disk.Span      { return c.raw[n] }

// A record is a configuration as a format.Record. The header is the record's XML, not the file's.
type record struct{ file *configuration }

func (r record) Heading() format.Heading        { return r.file.heading }
func (r record) Claims() format.Claims          { return r.file.claims }
func (r record) XML() []byte                    { return slices.Clone(r.file.xml) }
func (r record) LFN() []byte                    { return nil }
func (r record) ChecksumXML() []byte            { return nil }
func (r record) Stored() (format.Stored, error) { return r.file.stored() }

func describe(dims [4]int, colors, wordSize int, date string) field.Description {
	element := dtype.Complex64
	if wordSize == 8 {
		element = dtype.Complex128
	}
	return field.DescribeLinks(dims[:], colors, element, date)
}

// refusal gives a codec's error its class. A sound file of a kind that is not read is not damaged.
func refusal(formatName string, err, unsupported error) error {
	if errors.Is(err, unsupported) {
		return otherKind{fmt.Errorf("%s: %w", formatName, err)}
	}
	return errs.Damagedf("%s: %w", formatName, err)
}

// otherKind counts as errs.ErrNotQIO, so that a walk through a directory passes over the file.
type otherKind struct{ error }

func (e otherKind) Unwrap() []error { return []error{e.error, errs.ErrNotQIO} }
