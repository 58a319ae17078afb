package write

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/packing"
)

// A Reservation is the append of one record that many processes fill. It is plain
// data with no absolute paths, so it can be saved as JSON and used on any host.
// Each method takes the directory of the master, as that host sees it.
//
// The job's lock (disk.LockForJob) must be held throughout. Any number of processes
// may use Payload at once, but only one at a time may call Reserve, Seal or Abandon.
type Reservation struct {
	// Transaction is the name of the disk.Transaction.
	Transaction string
	Container   packing.Container
	ChunkSize   int64
	Volumes     []ReservedVolume
	// Warnings are for the user, once the record is sealed.
	Warnings []string

	// PlannedAt is the size that the master had then, with any pending tail.
	PlannedAt int64
	// Metadata is the master's bytes before the binary frame.
	Metadata   []byte
	BinaryType string
	// ChecksumAt is where the master's checksum frame belongs.
	ChecksumAt int64
}

// A ReservedVolume is one file's part in a Reservation.
type ReservedVolume struct {
	// Node is the number in the volume's name.
	Node int
	// Start is the end of the sealed records, and Place is where the payload goes.
	Start int64
	Place
	// ListAt is where the site list's frame begins, and ListWidth the bytes of a rank. That is 0 if there is no list.
	ListAt    int64
	ListWidth int64
}

// Plan works out where a record would go in the file or set whose master (see [MasterOf]) is at path, and changes
// nothing. It ignores the record's data. Unlike a Writer, it takes no lock.
func Plan(path string, options Options, r Record) (*Reservation, error) {
	s, err := openState(path, options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	b, err := s.newBatch([]Record{r})
	if err != nil {
		return nil, err
	}
	e, out := b.entries[0], s.outputTo(nil, s.tails)
	out.master().keeps = true
	if err := errors.Join(b.begin(out), out.metadata(e)); err != nil {
		return nil, err
	}
	res := &Reservation{
		Container: s.packaging.Container, ChunkSize: s.packaging.ChunkSize, Warnings: b.warnings,
		Metadata: slices.Clone(out.master().buffer), BinaryType: e.binaryType, PlannedAt: s.size,
	}
	out.master().keeps = false
	places, err := out.hollowBinary(e, out.binaryHeader(e, 0))
	if err != nil {
		return nil, err
	}
	for v, place := range places {
		volume := ReservedVolume{Node: s.file.Volumes()[v].Node, Start: s.tails[v].End, Place: place}
		if sites := s.file.Sites(); sites != nil {
			list, width := sites.List(v)
			volume.ListAt, volume.ListWidth = list.Offset, width
		}
		res.Volumes = append(res.Volumes, volume)
	}
	res.ChecksumAt = out.master().offset
	if err := out.master().text(longestChecksum, true); err != nil {
		return nil, err
	}
	res.Transaction = disk.AppendUpTo(s.paths, s.tails, out.master().offset, s.format().Sealed).Name()
	return res, nil
}

// cursor returns a volume's cursor at offset. The master's is in the middle of the group.
func (r *Reservation) cursor(volumes *openVolumes, volume int, offset int64) *cursor {
	return &cursor{volumes: volumes, volume: volume, container: r.Container, chunkSize: r.ChunkSize, offset: offset, midway: volume == 0}
}

// Reserve cuts off any pending tail, marks the new one, and writes the frames around
// the payload. It discards what was filled, so call it only before any process fills.
func (r *Reservation) Reserve(dir string) error {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return err
	}
	if err := r.checkAsPlanned(t); err != nil {
		return err
	}
	if err := t.Reserve(); err != nil {
		return err
	}
	volumes := &openVolumes{transaction: t}
	for v := 0; v < len(r.Volumes) && err == nil; v++ {
		err = r.writeFrames(volumes, v)
	}
	return errors.Join(err, volumes.close())
}

// checkAsPlanned keeps Reserve from cutting what was added since the plan was made, which may be long ago.
func (r *Reservation) checkAsPlanned(t *disk.Transaction) error {
	if pending, err := t.Pending(); err != nil || pending {
		return err
	}
	now, err := disk.VersionAt(t.Path(0))
	if err == nil && now.Size != r.PlannedAt && now.Size > r.Volumes[0].Start {
		return fmt.Errorf("%s: %w: it has grown since the record was planned", t.Path(0), errs.ErrChanged)
	}
	return err
}

func (r *Reservation) writeFrames(volumes *openVolumes, v int) error {
	c := r.cursor(volumes, v, r.Volumes[v].Start)
	if v == 0 {
		if _, err := c.Write(r.Metadata); err != nil {
			return err
		}
	}
	if _, err := c.hollow(c.header(r.BinaryType, r.Volumes[v].Length, v > 0)); err != nil {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	return volumes.use(v, disk.File.Sync)
}

// Payload opens the record's stored bytes. It touches a volume only when a range in it is
// used. Call its Sync and Close. Its Position is nil: SiteList gives the order.
func (r *Reservation) Payload(dir string) (*Payload, error) {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return nil, err
	}
	places := make([]Place, len(r.Volumes))
	for v, volume := range r.Volumes {
		places[v] = volume.Place
	}
	return payloadAt(&openVolumes{transaction: t}, places), nil
}

// SiteList returns the ranks of all of a volume's sites in stored order, or nil if the file is in rank order.
func (r *Reservation) SiteList(dir string, volume int) (ranks lattice.SiteList, err error) {
	t, err := disk.Join(dir, r.Transaction)
	v := r.Volumes[volume]
	if err != nil || v.ListWidth == 0 {
		return nil, err
	}
	file, err := disk.OpenContents(t.Path(volume))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := framing(r.Container, 0).Parse(file, v.ListAt, file.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w: its site list is gone: %w", file.Path, errs.ErrChanged, err)
	}
	ranks = make(lattice.SiteList, 0, list.Length/v.ListWidth)
	err = disk.Guard(func() error {
		ranks = slices.AppendSeq(ranks, qio.RanksIn(disk.Span{Frame: list, File: file}, v.ListWidth))
		return nil
	})
	return ranks, err
}

// Pending reports whether the file has this reservation, unsealed.
func (r *Reservation) Pending(dir string) (bool, error) {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return false, err
	}
	return t.Pending()
}

// Sealed reports whether the record has been sealed.
func (r *Reservation) Sealed(dir string) (bool, error) {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return false, err
	}
	return t.Sealed()
}

// Seal stores the checksum and makes the record count. If the process that called
// it may have been killed, call it again, even if Sealed is true: it finishes the work.
func (r *Reservation) Seal(dir string, sum lattice.Checksum) error {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return err
	}
	pending, err := t.Pending()
	if err != nil {
		return err
	}
	// Only a tail that is still ours is written to. Otherwise a dry run finds its end.
	volumes := &openVolumes{transaction: t}
	c := r.cursor(nil, 0, r.ChecksumAt)
	if pending {
		c.volumes = volumes
	}
	if err := errors.Join(c.text(checksumText(sum), true), c.flush(), volumes.close()); err != nil {
		return err
	}
	t.EndAt(c.offset)
	return t.Seal()
}

// Abandon cuts off the tail. It leaves a file alone whose tail is not this reservation, unsealed.
func (r *Reservation) Abandon(dir string) error {
	t, err := disk.Join(dir, r.Transaction)
	if err != nil {
		return err
	}
	if pending, err := t.Pending(); err != nil || !pending {
		return err
	}
	return t.Abandon()
}
