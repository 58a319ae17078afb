package convert

import (
	"cmp"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/measure"
)

// A Record is a record that is to be written.
type Record struct {
	field.Description
	// Label names it in messages.
	Label string
	// Open is called when its turn comes. It gets the inputs' sites from the Reading.
	Open func(*Reading) (Content, error)

	// storedSize is the bytes that it has in its input, or 0 if a Step made it.
	storedSize int64
}

// share is what the record counts for in the progress of the conversion.
func (r Record) share() int64 { return cmp.Or(r.storedSize, r.Size()) }

func (r Record) wrap(err error) error { return fmt.Errorf("%s: %w", r.Label, err) }

// Content is a record's sites and what goes with them.
type Content struct {
	field.Source
	format.Metadata
	gParity [4]bool // as in format.Claims

	// These hold only while the numbers are the stored ones.
	binary   disk.Span
	checksum *lattice.Checksum
	measured *measure.Gauge
}

// WithSites returns the record with other sites. The change is tried first on a Source without Storage.
func (r Record) WithSites(change func(field.Source) (field.Source, error)) (Record, error) {
	tried, err := change(field.Source{Description: r.Description})
	if err != nil {
		return r, r.wrap(err)
	}
	r = r.Then(func(_ *Reading, c *Content) error {
		source, err := change(c.Source)
		*c = Content{Source: source, Metadata: c.Metadata, gParity: c.gParity}
		return err
	})
	r.Description = tried.Description
	return r, nil
}

// Then returns the record with one more thing done to its Content.
func (r Record) Then(edit func(*Reading, *Content) error) Record {
	open := r.Open
	r.Open = func(reading *Reading) (Content, error) {
		c, err := open(reading)
		if err == nil {
			err = edit(reading, &c)
		}
		return c, err
	}
	return r
}

func isLinks(r Record) bool {
	_, is := field.LinksOf(r.Description)
	return is
}

// bitsOf returns the bits in a floating-point word, or 0 for other numbers.
func bitsOf(d field.Description) int {
	if _, isFloat := d.Element.Word().Complex(); !isFloat {
		return 0
	}
	return 8 * d.Element.Word().Size()
}
