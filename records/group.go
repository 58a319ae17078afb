package records

import (
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/errs"
	"github.com/qiofs/qiofs/records/internal/field"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// Group is a record to be written.
type Group struct {
	Description
	XML  []byte // the user's metadata; nil means MissingXML
	View View   // how Data is arranged
	Data []byte // the payload, which may be a mapping
	// From gives the payload if Data is nil, for one that can be neither held nor mapped.
	From io.ReaderAt
	// Checksum, if not nil, must be that of Data, or the commit fails with ErrChecksum.
	Checksum *lattice.Checksum
}

// describeFor completes the description of a new record.
func describeFor(d Description, extents lattice.Extents) (Description, error) {
	if d.Kind == Half || d.Kind == Opaque {
		return d, errs.Invalidf("%s records cannot be added; use `qiofs convert` on the file they come from", d.Kind)
	}
	if extents == nil {
		return d, errs.Invalidf("a new record needs the lattice's extents, and the file does not give them: add --dims")
	}
	return field.Completed(d, extents)
}

// recordOf turns a group, whose Description is complete, into what package write stores.
func recordOf(g Group) (r write.Record, err error) {
	r = write.Record{Description: g.Description, Checksum: g.Checksum}
	if g.XML != nil {
		if r.XML, err = write.CheckText(g.XML); err != nil {
			return r, err
		}
	}
	if g.Data == nil && g.From != nil {
		g.Data = make([]byte, g.Size())
		if _, err := io.ReadFull(io.NewSectionReader(g.From, 0, g.Size()), g.Data); err != nil {
			return r, err
		}
	}
	if int64(len(g.Data)) != g.Size() {
		return r, errs.Invalidf("expected a payload of %d bytes, found %d", g.Size(), len(g.Data))
	}
	r.Source, err = field.SourceOf(g.Description, g.View, g.Data)
	return r, err
}
