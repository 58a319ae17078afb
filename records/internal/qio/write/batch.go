package write

import (
	"context"
	"errors"
	"strings"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A batch is the records of one append.
type batch struct {
	entries []*entry
	// needsHeader is for other programs' files that have none. It then goes before the new records.
	needsHeader bool
	// oneMessage means that readers can find the end of the tail by parsing it, so that it needs no limit.
	oneMessage bool
	after      census
	warnings   []string
}

// newBatch checks that the records can be appended, and changes nothing.
func (s *state) newBatch(records []Record) (*batch, error) {
	if err := s.checkExtentsKnown(); err != nil {
		return nil, err
	}
	var fileXML []byte
	if err := s.file.Watch().Access(func() error { fileXML = s.file.XML(); return nil }); err != nil {
		return nil, err
	}
	b, marks := &batch{needsHeader: !s.headed, after: s.census}, marksOf(fileXML)
	for _, r := range records {
		e, err := s.entryOf(r)
		if err != nil {
			return nil, err
		}
		if err := marks.check(s.name, e); err != nil {
			return nil, err
		}
		b.entries, b.after = append(b.entries, e), b.after.with(e)
	}
	b.warnings = append(b.after.warningsSince(s.census, s.packaging), countWarnings(fileXML, s.census.records, b.after.records)...)
	return b, b.after.checkLimit(s.name)
}

// checkExtentsKnown refuses a new record where it would need a file header that cannot be added.
func (s *state) checkExtentsKnown() error {
	if s.headed {
		return nil
	}
	for n := range s.file.NumRecords() {
		if h := s.file.At(n).Heading(); h.Kind == field.Opaque && !s.vouchedFor(h.Size()) {
			return errs.Invalidf("%s: a new record needs a file header, and that would spoil record %d by lending it extents that it may not have; "+
				"it is opaque, as %s", s.name, n, h.Reason)
		}
	}
	if s.extents == nil {
		return errs.Invalidf("%s: a new record needs the lattice's extents, and the file does not give them: %v", s.name, advice.GiveExtents)
	}
	return nil
}

// vouchedFor reports whether the user gave extents that fit an opaque record of this size.
func (s *state) vouchedFor(size int64) bool {
	return s.given != nil && size%4 == 0 && size/4%s.given.Volume() == 0
}

// fileMarks are what a file's XML says of all its records, a new one included.
type fileMarks struct{ packed, parity bool }

func marksOf(fileXML []byte) fileMarks {
	packing, _ := scidac.Lookup(fileXML, "format")
	subset, _ := scidac.Lookup(fileXML, "subset")
	return fileMarks{packing == "Packed", subset == "parity"}
}

// check refuses a record that would be read back as something else.
func (m fileMarks) check(name string, e *entry) error {
	switch {
	case m.packed && e.Kind == field.Hypercube:
		return errs.Invalidf("%s: its XML says that it holds MILC's packed eigenvectors, so a new hypercube would be taken for one: "+
			"put it in another file", name)
	case m.parity && e.Kind == field.Field && strings.HasPrefix(e.Datatype, "QUDA_"):
		return errs.Invalidf("%s: its XML says that it holds one parity, so a whole QUDA field would be taken for half of one: "+
			"put it in another file", name)
	}
	return nil
}

func (b *batch) begin(o *output) error {
	if !b.needsHeader {
		return nil
	}
	return o.header(nil)
}

func (b *batch) write(ctx context.Context, o *output) error {
	if err := b.begin(o); err != nil {
		return err
	}
	for _, e := range b.entries {
		if err := o.group(ctx, e); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// limit returns the size that the master is given before it is filled, or 0 if it needs none.
// It lays the frames out without writing them, and allows for the longest checksum.
func (b *batch) limit(s *state) (int64, error) {
	if b.oneMessage {
		return 0, nil
	}
	o := s.outputTo(nil, s.tails)
	if err := b.begin(o); err != nil {
		return 0, err
	}
	for _, e := range b.entries {
		if err := errors.Join(o.metadata(e), o.master().hollow(o.binaryHeader(e, 0)), o.master().text(longestChecksum, true)); err != nil {
			return 0, err
		}
	}
	return o.master().offset, nil
}

// appending returns an append to the file's tails, with no limit yet.
func (s *state) appending() *disk.Append {
	a := &disk.Append{Paths: s.paths, Tails: s.tails, Pending: s.format().Pending, Sealed: s.format().Sealed}
	for _, v := range s.file.Volumes() {
		a.Files = append(a.Files, v.Opened())
	}
	return a
}
