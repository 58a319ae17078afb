package records

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
)

// Group is a record to be written.
type Group struct {
	Description
	XML  []byte // the user's metadata; nil means MissingXML
	View View   // how Data is arranged
	Data []byte // the payload, which may be a mapping
	// Checksum, if not nil, must be that of Data, or the commit fails with ErrChecksum.
	Checksum *lattice.Checksum
}

// An entry is a group that is ready to be encoded.
type entry struct {
	Description
	xml     []byte
	ildg    *ildg
	source  lattice.Translation
	access  func(read func() error) error // guards the source
	confirm func(lattice.Checksum) error  // may veto the group before it is sealed

	ctx      context.Context
	progress func(int64)
}

// ildg is what a gauge field's ILDG records say beyond its Description.
type ildg struct{ field, lfn string }

// isGaugeField reports whether ILDG's records can describe d, as they leave no place for a BinX.
func (d Description) isGaugeField() bool {
	if word, known := wordOf(d.Precision, d.Datatype, d.Typesize); known && word != d.Element.Word() || d.Typesize%d.Element.Word().Size() != 0 {
		return false
	}
	return d.Kind == Field && len(d.Extents) == 4 && d.Element != d.Element.Word() &&
		len(d.Shape) == 3 && d.Shape[0] == 4 && d.Shape[1] <= d.Shape[2] && d.Shape[2] < 1000
}

func now() string { return time.Now().UTC().Format(time.ANSIC) + " UTC" }

// describeFor completes the description of a new record.
func describeFor(d Description, extents lattice.Extents) (Description, error) {
	if d.Kind == Half || d.Kind == Opaque {
		return d, invalidf("%s records cannot be written; use `qiofs convert` on the file they come from", d.Kind)
	}
	return d.completed(extents)
}

func (w *Writer) newEntry(g Group) (*entry, error) {
	d, err := describeFor(g.Description, w.file.extents)
	if err != nil {
		return nil, err
	}
	if int64(len(g.Data)) != d.Size() {
		return nil, invalidf("expected a payload of %d bytes, found %d", d.Size(), len(g.Data))
	}
	e := &entry{Description: d, xml: []byte(MissingXML), access: guard, ctx: context.Background()}
	if g.XML != nil {
		if e.xml, err = checkText(g.XML); err != nil {
			return nil, err
		}
	}
	if e.source, err = d.translationOf(g.Data, g.View); err != nil {
		return nil, err
	}
	e.confirm = func(sum lattice.Checksum) error {
		if g.Checksum != nil && sum != *g.Checksum {
			return fmt.Errorf("%w: expected %s, but the payload gives %s", ErrChecksum, g.Checksum, sum)
		}
		return nil
	}
	if g.Checksum == nil {
		return e, nil
	}
	// Check before writing, so that a wrong checksum does not even touch the file.
	sum, err := sumRange(&e.source, 0, d.Size())
	if err != nil {
		return nil, err
	}
	return e, e.confirm(sum)
}

// translationOf presents data, which is in a view, big-endian and in that same order.
func (d Description) translationOf(data []byte, view View) (lattice.Translation, error) {
	layout, err := d.layout(view)
	if err != nil {
		return lattice.Translation{}, invalidf("%w", err)
	}
	return lattice.Translation{
		Storage: lattice.Contiguous{Data: data, SiteSize: d.SiteSize()}, Stored: layout,
		Encoding: d.encoding(view.ByteOrder.IsBig()), Sites: layout, BigEndian: true,
	}, nil
}

// A tally combines checksums from several goroutines.
type tally struct {
	mu  sync.Mutex
	sum lattice.Checksum
}

func (t *tally) add(share lattice.Checksum) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sum = t.sum.Combine(share)
}

func sumRange(t *lattice.Translation, start, length int64) (lattice.Checksum, error) {
	var total tally
	err := eachBlock(context.Background(), length, func(buffer []byte, offset int64) error {
		return guard(func() error { total.add(t.ReadSum(buffer, start+offset)); return nil })
	})
	return total.sum, err
}

// ildgOf returns what a stored record's ILDG records say, or nil if it has none.
func (r *Record) ildgOf() (*ildg, error) {
	if !r.isGaugeField() || !r.group.format.exists() || roleOf(r.group.format.Type) != roleILDGFormat {
		return nil, nil
	}
	text, err := r.file.text(r.group.format)
	if err != nil {
		return nil, err
	}
	format, _ := scidac.ParseFormat(text) // it was sound when the record was indexed
	lfn, err := r.LFN()
	return &ildg{format.Field, lfn}, err
}

// keepILDG lets a gauge field that replaces one of the same shape keep its ILDG records.
func (e *entry) keepILDG(old *Record) (err error) {
	if e.isGaugeField() && slices.Equal(e.Shape, old.Shape) {
		e.ildg, err = old.ildgOf()
	}
	return err
}
