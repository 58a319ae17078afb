package ingest

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// Group is a record to be written.
type Group struct {
	// Description is of the record as it is to be stored.
	field.Description
	XML  []byte     // the user's metadata; nil means MissingXML
	View field.View // how Data is arranged; [Description.In] gives its size
	Data []byte     // the payload, which may be a mapping
	// From gives the payload if Data is nil, for one that can be neither held nor mapped.
	From io.ReaderAt
	// Checksum, if not nil, must be that of Data, or the commit fails with ErrChecksum.
	Checksum *lattice.Checksum
}

// describeFor completes the description of a new record.
func describeFor(d field.Description, extents lattice.Extents) (field.Description, error) {
	if d.Kind == field.Half || d.Kind == field.Opaque {
		return d, errs.Invalidf("%s records cannot be added; use `qiofs convert` on the file they come from", d.Kind)
	}
	if extents == nil {
		return d, errs.Invalidf("a new record needs the lattice's extents, and the file does not give them: add --dims")
	}
	return field.Completed(d, extents)
}

// recordOf turns a group, whose Description is complete, into what package write stores.
func recordOf(ctx context.Context, g Group) (r write.Record, err error) {
	r = write.Record{Description: g.Description, Checksum: g.Checksum}
	if g.XML != nil {
		if r.XML, err = write.CheckText(g.XML); err != nil {
			return r, err
		}
	}
	shown, err := g.In(g.View)
	if err != nil {
		return r, err
	}
	if (g.Data != nil || g.From == nil) && int64(len(g.Data)) != shown.Size() {
		return r, errs.Invalidf("expected a payload of %d bytes, found %d", shown.Size(), len(g.Data))
	}
	// Where the view changes the numbers, their checksum is not the one that will be stored.
	if g.Checksum != nil && (shown.Size() != g.Size() || shown.Element != g.Element) {
		if err := g.checkAs(ctx, shown); err != nil {
			return r, err
		}
		r.Checksum = nil
	}
	r.Source, err = field.SourceOver(g.Description, g.View, g.Storage)
	return r, err
}

func (g Group) checkAs(ctx context.Context, shown field.Description) error {
	source, err := field.SourceOver(shown, g.View, g.Storage)
	if err != nil {
		return err
	}
	return write.CheckSum(ctx, source, *g.Checksum)
}

// Storage gives the payload as a row of items of a size.
func (g Group) Storage(itemSize int) lattice.Storage {
	if g.Data == nil && g.From != nil {
		return disk.Unmapped(g.From, itemSize)
	}
	return lattice.Contiguous{Data: g.Data, SiteSize: itemSize}
}

// MissingXML stands in for user metadata that was never given.
const MissingXML = write.MissingXML
