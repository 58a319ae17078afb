package ingest

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report/advice"
)

// MissingXML stands in for user metadata that was never given.
const MissingXML = write.MissingXML

// Group is a record to be written.
type Group struct {
	// Description is of the record as it is to be stored.
	field.Description
	XML  []byte     // the user's metadata; nil means MissingXML
	View field.View // how Data is arranged; [Description.In] gives its size
	Data []byte     // the payload, which may be a mapping
	// File, if not nil, has the payload in the place of Data, from the byte at Offset on.
	File   *os.File
	Offset int64
	// Checksum, if not nil, must be that of Data, or the commit fails with ErrChecksum.
	Checksum *lattice.Checksum

	fortran *npy.Header // of an array whose first axis is fastest
}

// groupOf returns the record for bytes that are laid out as a view shows d. The record has
// the precision and the rows of the bytes, and the gamma basis of d.
func groupOf(d field.Description, view field.View) (Group, error) {
	shown, err := d.In(view)
	if err := cmp.Or(view.CheckForWriting(), err); err != nil {
		return Group{}, err
	}
	return Group{Description: shown, View: field.Normalized(view, shown)}.storedIn(d.Basis)
}

// describeFor completes the description of a new record.
func describeFor(d field.Description, extents lattice.Extents) (field.Description, error) {
	if d.Kind == field.Half || d.Kind == field.Opaque {
		return d, errs.Invalidf("%s records cannot be added; for the file they come from, %v", d.Kind, advice.Convert)
	}
	if extents == nil {
		return d, fmt.Errorf("%w, and the file does not give them: %v", ErrNoExtents, advice.GiveExtents)
	}
	return field.Completed(d, extents)
}

// checkText refuses XML that cannot be stored. An empty text is still one that was given.
func (g *Group) checkText() error {
	text, err := write.CheckText(g.XML)
	g.XML = g.XML[:len(text)]
	return err
}

// An arrival is a Group whose bytes are fetched only when its turn comes.
type arrival struct {
	Group
	// open lends the bytes. Afterwards it may still find that they were not all, or have changed.
	open func(ctx context.Context, use func(content) error) error
	// inspector is nil unless the links are to be looked at.
	inspector *inspector
}

// arrivalOf is for a group that has its bytes, and a complete Description.
func arrivalOf(g Group) (*arrival, error) {
	shown, err := g.In(g.View)
	if err := cmp.Or(g.View.CheckForWriting(), err, g.checkText()); err != nil {
		return nil, err
	}
	var bytes content = inMemory(g.Data)
	if g.File != nil {
		bytes = inFile{g.File, g.Offset, shown.Size()}
	} else if int64(len(g.Data)) != shown.Size() {
		return nil, errs.Invalidf("expected a payload of %d bytes, found %d", shown.Size(), len(g.Data))
	}
	return &arrival{Group: g, open: func(_ context.Context, use func(content) error) error { return use(bytes) }}, nil
}

// record returns what package write stores. Bytes that must wait on disk do so in dir.
func (a *arrival) record(dir string) write.Record {
	r := write.Record{Description: a.Description, XML: a.XML, Checksum: a.Checksum}
	if a.Checksum != nil && a.changesNumbers() {
		r.Checksum = nil // it is not the one that will be stored
	}
	r.Open = func(ctx context.Context, inRankOrder bool, store func(write.Data) error) error {
		return a.read(ctx, dir, func(room *workspace, bytes content) error {
			watched := a.inspector.watches(a.Description)
			data, err := a.dataOf(ctx, room, bytes, inRankOrder && (!watched || hasAllRows(a.Description)))
			switch {
			case err != nil:
				return err
			case watched:
				return a.inspector.store(ctx, data, inRankOrder, store)
			}
			return store(data)
		})
	}
	return r
}

// read lends the bytes with their last axis fastest.
func (a *arrival) read(ctx context.Context, dir string, use func(*workspace, content) error) error {
	return a.open(ctx, func(bytes content) (err error) {
		room := &workspace{dir: dir}
		defer room.clear()
		if a.fortran != nil {
			if bytes, err = transposed(ctx, room, bytes, *a.fortran); err != nil {
				return err
			}
		}
		return use(room, bytes)
	})
}

func (g Group) changesNumbers() bool {
	changes, _ := field.ChangesNumbers(g.Description, g.View) // a wrong view has been refused
	return changes
}

// nodesAreInRankOrder reports whether a node's bytes differ from its stored sites at most in byte order.
func (g Group) nodesAreInRankOrder() bool {
	view := field.Normalized(g.View, g.Description)
	return view.Layout == "" && view.Order == lattice.Lex && !g.changesNumbers()
}

func (g Group) nodes() int { return int(field.Normalized(g.View, g.Description).Grid.Volume()) }

// streamOf returns the bytes as a stream if they are in rank order. Bytes in memory are not streamed, which would copy them.
func (g Group) streamOf(d field.Description, bytes content) (_ write.Data, streams bool) {
	stream, isSequential := bytes.(sequential)
	if _, inPlace := bytes.(inMemory); inPlace || !isSequential || !g.nodesAreInRankOrder() {
		return write.Data{}, false
	}
	return write.Data{Source: field.Source{Description: d, BigEndian: g.View.ByteOrder.IsBig()}, Stream: stream.inOrder()}, true
}

// dataOf returns the bytes as package write takes them: as a stream if they are in rank
// order and mayStream allows it, and otherwise as a source whose sites are fetched here and there.
func (g Group) dataOf(ctx context.Context, room *workspace, bytes content, mayStream bool) (write.Data, error) {
	if data, streams := g.streamOf(g.Description, bytes); streams && mayStream && g.nodes() == 1 {
		return data, nil
	}
	items, err := bytes.anyOrder(ctx, room)
	if err == nil && g.Checksum != nil && g.changesNumbers() {
		err = g.checkAsShown(ctx, items)
	}
	if err != nil {
		return write.Data{}, err
	}
	source, err := field.SourceOver(g.Description, g.View, items.Storage)
	return write.Data{Source: source}, err
}

// nodeDataOf is dataOf for the bytes of one node, which hold the sites of a box.
func (g Group) nodeDataOf(ctx context.Context, room *workspace, bytes content, box lattice.Box, mayStream bool) (write.Data, error) {
	if g.nodes() == 1 {
		return g.dataOf(ctx, room, bytes, mayStream)
	}
	block := g.Description
	block.Kind, block.Box = field.Hypercube, box
	if data, streams := g.streamOf(block, bytes); streams && mayStream {
		return data, nil
	}
	items, err := bytes.anyOrder(ctx, room)
	if err != nil {
		return write.Data{}, err
	}
	source, err := field.SourceOfBox(g.Description, g.View, box, items.Storage)
	return write.Data{Source: source}, err
}

// checkAsShown tests the Checksum on the numbers as they were given, for a view that changes them before they are stored.
func (g Group) checkAsShown(ctx context.Context, items randomAccess) error {
	shown, err := g.In(g.View)
	if err != nil {
		return err
	}
	source, err := field.SourceOver(shown, field.Normalized(g.View, g.Description), items.Storage)
	if err != nil {
		return err
	}
	return write.CheckSum(ctx, source, *g.Checksum)
}
