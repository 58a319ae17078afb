package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
)

// PutOptions say how [Put] and a [Job] write.
type PutOptions struct {
	// Create makes a new file. Put refuses one that exists; a Job adds to it.
	Create bool
	// Append adds to the file if it exists, and otherwise makes it.
	Append bool
	// Overwrite makes a new file, which takes the place of one that exists once it is whole.
	Overwrite bool
	// Extents are those of a new file, unless an array's shape gives them. For another file they must match.
	Extents lattice.Extents
	// FileXML is the user's metadata for a new file.
	FileXML []byte
	packing.Packaging

	// StoredBasis is the gamma basis in which to store fermions and propagators. An input in another is turned.
	StoredBasis string
	// Plaquette, if not nil, must be that of every gauge field to within 1e-6.
	Plaquette *float64
	// Unguarded stores links although they are not finite, and does not measure them.
	Unguarded bool
}

func (o PutOptions) mayCreate() bool { return o.Create || o.Append || o.Overwrite }

// newExtents returns the lattice of a new file: the one that is given, or that of the first array.
func (o PutOptions) newExtents(inputs ...*input) (lattice.Extents, error) {
	if o.Extents != nil {
		if err := o.Extents.Validate(); err != nil {
			return nil, errs.Invalidf("%w", err)
		}
		return o.Extents, nil
	}
	for _, in := range inputs {
		if in.array != nil && len(in.array.Shape) > 1 {
			return in.array.extents(in.given.View, in.node != allNodes)
		}
	}
	return nil, fmt.Errorf("%w: %v", ErrNoExtents, advice.GiveExtents)
}

func (o PutOptions) target(path string) (format.Target, error) {
	xml, err := write.CheckText(o.FileXML)
	if err != nil {
		err = fmt.Errorf("%s: its XML: %w", path, err)
	}
	return format.Target{Path: path, Extents: o.Extents, XML: xml, Packaging: o.Packaging, Replaces: o.Overwrite}, err
}

func (o PutOptions) makeFile(ctx context.Context, path string, records ...write.Record) error {
	target, err := o.target(path)
	if err != nil {
		return err
	}
	file, err := write.NewFile(target)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := file.Add(ctx, record); err != nil {
			return errors.Join(err, file.Abandon())
		}
	}
	return file.Publish(ctx)
}

// headerOf returns the extents in the header of a file, if it has them. It refuses choices that could apply only to a new file.
func (o PutOptions) headerOf(file placed) (lattice.Extents, error) {
	master, err := file.glance()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; to make it, %v", err, advice.CreateFile)
	} else if err != nil {
		return nil, err
	}
	defer master.Close()
	extents, has := master.Header()
	var mismatch string
	switch {
	case o.Container == packing.DIME && has.Container != packing.DIME:
		mismatch = "DIME"
	case o.Volumes != packing.SingleFile && o.Volumes != has.Volumes:
		mismatch = "split into volumes in that way"
	case o.Native && !has.Native:
		mismatch = "in native order"
	default:
		return extents, nil
	}
	return nil, errs.Invalidf("%s: it is not %s: %v", file.name, mismatch, advice.KeepPackaging)
}
