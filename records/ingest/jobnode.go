package ingest

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/system/launch"
)

// A contribution is one node on its way into a job.
type contribution struct {
	*session
	Node
	in      *input
	plan    *plan
	part    job.Part
	earlier []job.Part // of this node, which were withdrawn
	// unsealed are the parts of a seal that failed or was killed before this process began.
	unsealed job.Remnants
}

func (c *contribution) make(ctx context.Context) (err error) {
	if c.Launcher == nil && c.Plaquette == nil && c.dir.Entered(job.Sealing) {
		c.unsealed = c.dir.Remnants()
	}
	// A pipe may be silent for hours, and the other nodes must not seal with this one's old part meanwhile.
	if c.in.pipe != nil {
		if c.earlier, err = c.dir.Withdraw(c.Number); err != nil {
			return err
		}
	}
	found := c.sealedRecord()
	if err := c.describe(ctx, c.in, found != nil); err != nil {
		return err
	}
	if c.plan, err = c.planOf(c.in); err != nil {
		return err
	}
	launchName, err := c.launch()
	if err != nil {
		return err
	}
	if found == nil {
		err = c.begin(ctx, launchName)
		// From here on a seal removes the ticket. One that came before shows in the file.
		found = c.sealedRecord()
	}
	switch {
	case found != nil:
		c.tidy()
		return c.compare(ctx, found)
	case err != nil:
		return err
	}
	if err := c.write(ctx); job.IsGone(err) && !disk.Exists(c.part.Path()) {
		return c.overtaken()
	} else if err != nil {
		c.part.Discard()
		return fmt.Errorf("%w; the job awaits node %d: run that again, or %v", err, c.Number, advice.AbortJob)
	}
	return c.publish(ctx)
}

func (c *contribution) overtaken() error {
	return fmt.Errorf("node %d was not stored: the job has ended, or another process has taken the node over", c.Number)
}

func (c *contribution) launch() (string, error) {
	if c.Launcher != nil {
		if err := c.Launcher.Fits(c.in.nodes()); err == nil || !c.IfItFits {
			return c.Launcher.Launch, err
		}
	}
	return launch.Batch(), nil
}

// begin joins the job, and makes an empty part in the place of the node's earlier ones.
func (c *contribution) begin(ctx context.Context, launchName string) error {
	run, err := c.plan.run(launchName)
	if err != nil {
		return err
	}
	// Two jobs that began at the same moment both go on.
	if err := c.file.checkNoJob(c.Name); err != nil && !c.dir.Exists() {
		return err
	}
	if err := c.createEmpty(ctx, launchName); err != nil {
		return err
	}
	const attempts = 8 // the directory may go at any moment, with the last job or an abort
	for range attempts {
		if err = c.replacePart(run); !job.IsGone(err) {
			break
		}
	}
	return err
}

func (c *contribution) replacePart(run job.Run) error {
	if err := c.dir.Join(run, c.file.master); err != nil {
		return err
	}
	withdrawn, err := c.dir.Withdraw(c.Number)
	if c.earlier = append(c.earlier, withdrawn...); err != nil {
		return err
	}
	c.part, err = c.dir.Begin(run, c.Number)
	return err
}

// write fills the part, and waits until it is on disk.
func (c *contribution) write(ctx context.Context) error {
	ctx, finish := report.Begin(ctx, c.Path, c.in.size())
	defer finish()
	fill := c.writeBytes
	if c.plan.Volumes {
		fill = c.writeVolume
	}
	job.BeforeChange()
	return c.in.read(ctx, filepath.Dir(c.file.master), func(room *workspace, bytes content) error { return fill(ctx, room, bytes) })
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// writeBytes keeps the order in which they come. It leaves them in this host's memory, which may be the one to seal.
func (c *contribution) writeBytes(ctx context.Context, _ *workspace, bytes content) error {
	file, err := os.OpenFile(c.part.Path(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	finite, sum := c.in.inspector.finiteOnly(c.in.Description, binary.LittleEndian), crc32.New(castagnoli)
	inspect := parallel.Stage{Work: func(block []byte, _ int64) error {
		if c.in.View.ByteOrder.IsBig() {
			lattice.SwapWords(block, c.in.Element.Word().Size())
		}
		_, err := finite.Write(block)
		return err
	}}
	store := parallel.Stage{InOrder: true, Work: func(block []byte, offset int64) error {
		_, err := report.Writer(ctx, file).Write(block)
		disk.StartWriteback(file, offset, int64(len(block)))
		return err
	}}
	if err = parallel.Stages(ctx, c.in.size(), parallel.Reading(bytes.(sequential).inOrder()), inspect, parallel.Writing(sum), store); err == nil {
		err = file.Sync()
	}
	c.part.Sum = uint64(sum.Sum32())
	return errors.Join(err, file.Close())
}

// writeVolume makes the part a volume of the new set. Its sum is then its share of the record's checksum.
func (c *contribution) writeVolume(ctx context.Context, room *workspace, bytes content) error {
	set, err := c.plan.splitSet(c.Path)
	if err != nil {
		return err
	}
	box := c.plan.box(c.Number)
	volume, _ := set.VolumeOf(box)
	return disk.Change(c.part.Path(), func(file disk.File) error {
		data, err := c.in.nodeDataOf(ctx, room, bytes, box, set.InRankOrder(volume))
		if err != nil {
			return err
		}
		data.Tee = c.in.inspector.finiteOnly(c.in.Description, binary.BigEndian)
		share, err := set.Write(ctx, file, volume, data)
		c.part.Sum = uint64(share.A)<<32 | uint64(share.B)
		return err
	})
}

func shareOf(volume job.Part) lattice.Checksum {
	return lattice.Checksum{A: uint32(volume.Sum >> 32), B: uint32(volume.Sum)}
}

// publish makes the part count, and seals the record if it was the last.
func (c *contribution) publish(ctx context.Context) error {
	repeats := len(c.earlier) > 0 && !slices.ContainsFunc(c.earlier, func(p job.Part) bool { return p.Sum != c.part.Sum })
	changed := !repeats && slices.ContainsFunc(c.earlier, c.part.SameRun)
	if changed { // or the first node of a run with new data would seal it with all the others' old data
		c.unsealed.Disown()
	}
	var mayBeLast bool
	var strangers []int
	err := c.part.Publish()
	published := err == nil
	if published {
		mayBeLast, strangers, err = c.dir.MayBeLast(c.part, c.in.nodes(), c.MixLaunches)
	}
	if mayBeLast || job.IsGone(err) {
		_, err = c.conclude(ctx, true)
	}
	switch {
	case errors.Is(err, errEnded) || err == nil && !published && !c.Sealed:
		return c.overtaken()
	case err != nil:
		return err
	case c.Sealed && !repeats && !c.sealedHere && (!published || len(c.earlier) > 0) && !c.recordHasPart(ctx):
		return fmt.Errorf("it was sealed while node %d was written again, perhaps with that node's earlier data: run the node once more, to compare", c.Number)
	case len(strangers) > 0:
		report.Notef(ctx, "the job %.80q is not sealed yet, as %s", c.Name, job.AboutStrangers(strangers))
	case changed && !c.Sealed:
		report.Notef(ctx, "node %d now has other data than before; if the other nodes' data has changed too, %v, and run them all again", c.Number, advice.AbortJob)
	}
	return nil
}
