package ingest

import (
	"context"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// compare is for a process that comes after the seal. It succeeds if the node's sites have the same checksum in the record.
func (c *contribution) compare(ctx context.Context, found *write.Found) error {
	var share lattice.Checksum
	if err := c.in.read(ctx, filepath.Dir(c.file.master), func(room *workspace, bytes content) error {
		data, err := c.in.nodeDataOf(ctx, room, bytes, c.plan.box(c.Number), true)
		if err == nil {
			share, err = write.Scan(ctx, data)
		}
		return err
	}); err != nil {
		return err
	}
	if !c.ownVolumeHas(ctx, found, share) {
		switch same, err := c.recordHas(ctx, found, share); {
		case err != nil:
			return err
		case !same:
			return errs.Invalidf("it was sealed before, as record %04d, with other data for node %d, and this was not stored: give each record a job name of its own",
				found.Number, c.Number)
		}
	}
	report.Notef(ctx, "the job %.80q was sealed before, as record %04d, which has this data for node %d", c.Name, found.Number, c.Number)
	return nil
}

// recordHasPart tells a node whose part is gone whether another process has sealed those bytes.
func (c *contribution) recordHasPart(ctx context.Context) bool {
	found := c.sealedRecord()
	if found == nil || c.plan.Volumes {
		return found != nil && c.ownVolumeHas(ctx, found, shareOf(c.part))
	}
	file, err := store.Open(c.Path, store.Options{NoVerify: true})
	if err != nil {
		return false
	}
	defer file.Close()
	if found.Number >= file.NumRecords() {
		return false
	}
	payload, err := file.Record(found.Number).Payload(c.plan.View)
	sum, size := crc32.New(castagnoli), c.in.size()
	return err == nil && payload.Size() == c.in.Size() &&
		payload.Slice(int64(c.Number)*size, size).Copy(ctx, sum) == nil && uint64(sum.Sum32()) == c.part.Sum
}

// ownVolumeHas spares each node from opening every volume of a set that was made for its grid.
func (c *contribution) ownVolumeHas(ctx context.Context, found *write.Found, share lattice.Checksum) bool {
	master, err := c.file.glance()
	if err != nil {
		return false
	}
	defer master.Close()
	p := *c.plan
	if _, has := master.Header(); p.Options.Volumes != has.Volumes { // the process that made it gave more options
		p.Options.Volumes, p.Options.Grid = has.Volumes, p.View.Grid
	}
	set, err := p.splitSet(c.Path)
	if err != nil {
		return false
	}
	v, isOwn := set.VolumeOf(p.box(c.Number))
	if !isOwn {
		return false
	}
	volume, err := write.GlanceAt(set.Paths()[v])
	if err != nil {
		return false
	}
	defer volume.Close()
	n := found.Listed
	if v == 0 {
		n = found.Number
	}
	stored, err := set.ShareIn(ctx, volume.Binary(n), v)
	return err == nil && stored == share
}

func (c *contribution) recordHas(ctx context.Context, found *write.Found, share lattice.Checksum) (bool, error) {
	file, err := store.Open(c.Path, store.Options{NoVerify: true})
	if err != nil {
		return false, err
	}
	defer file.Close()
	n := found.Number
	if n >= file.NumRecords() || file.Record(n).Job != found.Job {
		return false, fmt.Errorf("%w: its record has moved", errs.ErrChanged)
	}
	stored, d := file.Record(n), c.plan.Description
	if stored.Kind != d.Kind || stored.Element != d.Element || !slices.Equal(stored.Shape, d.Shape) || field.BoxOf(stored.Description).String() != field.BoxOf(d).String() {
		return false, nil
	}
	ledger, err := stored.Ledger()
	if err != nil {
		return false, err
	}
	sum, err := write.SumNode(ctx, ledger.Source(), c.plan.layout(), c.Number)
	return sum == share, err
}
