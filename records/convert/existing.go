package convert

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// confirmExisting returns nil if the file that has the batch's name is whole, and holds what
// the batch would write. It reads both, since neither a name nor a time can show that.
func (b *Batch) confirmExisting(ctx context.Context) error {
	e := &existing{batch: b}
	file, err := store.Open(b.Path, store.Options{NoVerify: b.options.NoVerify, CacheDir: b.inputs.reading.CacheDir})
	if err != nil {
		return e.differs("%v", err)
	}
	defer file.Close()
	e.file = file
	if err := e.compareFile(); err != nil {
		return err
	}
	if err := b.addAll(ctx, e); err != nil {
		return err
	}
	if e.next < file.NumRecords() {
		return e.differs("it has more records")
	}
	return nil
}

// existing takes the records of a batch as a writer would, and compares each with a file's next.
type existing struct {
	batch *Batch
	file  *store.File
	next  int
}

// differs has only the class fs.ErrExist: a salvage must not take damage here for that of its input.
func (e *existing) differs(format string, args ...any) error {
	return fmt.Errorf("%s: %w, and is not what this conversion gives, as %s; it is left as it is, so remove it or choose another name",
		e.batch.Path, fs.ErrExist, fmt.Sprintf(format, args...))
}

func (e *existing) compareFile() error {
	b := e.batch
	carried, err := e.file.Carried()
	switch damage := append(e.file.Damage(), err); {
	case damage[0] != nil:
		return e.differs("%v", damage[0])
	case e.file.Format() != b.format.Name || e.file.Index().Summary().VolumeFormat != int(b.options.Volumes):
		return e.differs("its format is another")
	case !b.format.Writing.OneField && b.Dialect != format.Bare && !bytes.Equal(carried.XML, b.XML):
		return e.differs("its file XML is another")
	}
	return nil
}

func (e *existing) Add(ctx context.Context, o format.Output) error {
	if e.next == e.file.NumRecords() {
		return e.differs("it has fewer records")
	}
	stored := e.file.Record(e.next)
	ledger, err := stored.Ledger()
	if err != nil {
		return e.differs("%v", err)
	}
	found := ledger.Packed()
	if links, isLinks := field.LinksOf(o.Description); isLinks && e.batch.format.Writing.OneField {
		found, _ = field.WithRows(found, links.Rows) // if that fails, the shapes differ
	}
	var size int64
	for _, part := range ledger.Stored().Parts {
		size += part.Length
	}
	sameSites := found.Element == o.Element && slices.Equal(found.Shape, o.Shape)
	sameLattice := !field.HasSites(o.Description) || slices.Equal(found.Extents, o.Extents)
	if size != o.Size() || !sameSites || !sameLattice {
		return e.differs("its extents, rows or precision are others")
	}
	quiet := report.Counting(ctx, nil)
	foundSum, err := ledger.SumOf(quiet, found)
	if err != nil {
		return cmp.Or(context.Cause(ctx), e.differs("%v", err))
	}
	wantSum, err := ledger.SumOf(quiet, o.Source)
	if err == nil {
		err = o.Confirm()
	}
	if err == nil && foundSum != wantSum {
		err = e.differs("its numbers are others")
	}
	if err == nil {
		err = e.compareMetadata(stored, o)
	}
	if err == nil {
		e.next++
	}
	return err
}

func (e *existing) compareMetadata(stored *store.Record, o format.Output) error {
	found, err := stored.Carried()
	claims, claimsErr := stored.Claims()
	err = cmp.Or(err, claimsErr)
	options, holds := e.batch.options, e.batch.format.Writing
	// The verdict has tested an exact claim.
	isWrong := func(c format.Claim) bool {
		return !c.Exact && (isOff(c.Plaquette, o.Measured.Plaquette) || isOff(c.LinkTrace, o.Measured.LinkTrace))
	}
	switch {
	case err != nil:
		return err
	case holds.Claims && slices.ContainsFunc(claims.List, isWrong):
		return e.differs("it claims another plaquette or link trace")
	case holds.OneField:
	case e.batch.Dialect != format.Bare && !bytes.Equal(found.XML, o.XML):
		return e.differs("its XML is another")
	case options.WantsILDG() && field.FitsILDG(o.Description):
		lfn := cmp.Or(options.LFN, cmp.Or(o.ILDG, new(format.ILDG)).LFN, e.batch.defaultLFN())
		if found.ILDG == nil || found.ILDG.LFN != lfn {
			return e.differs("it is not ILDG with the LFN %.200q", lfn)
		}
	}
	return nil
}

func isOff(claim *float64, measured float64) bool {
	return claim != nil && math.Abs(*claim-measured) > 1e-6*max(1, math.Abs(measured))
}
