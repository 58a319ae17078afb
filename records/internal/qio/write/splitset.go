package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

// A SplitSet is a new set of one Field, whose volumes different processes write
// under names of their own. Each process makes the same SplitSet for itself.
type SplitSet struct {
	*target
	xml   []byte
	entry *entry
}

// NewSplitSet plans a set, and changes nothing. It ignores the record's data.
func NewSplitSet(options format.Target, r Record) (*SplitSet, error) {
	t, err := newTarget(options)
	if err != nil {
		return nil, err
	}
	e, err := t.entryOf(r)
	return &SplitSet{t, options.XML, e}, err
}

// Paths returns the names that the volumes are to have, the master's first.
func (s *SplitSet) Paths() []string { return s.newPaths() }

// Layout returns the order of the sites. Its node v is volume v.
func (s *SplitSet) Layout() *lattice.Layout { return s.layout }

// VolumeOf returns the volume that holds just the sites of a box, if there is one.
func (s *SplitSet) VolumeOf(box lattice.Box) (volume int, found bool) {
	volume, _, _ = s.layout.Locate(box.Lower)
	own := s.layout.NodeBox(volume)
	isSplit := s.packaging.Volumes != packing.SingleFile && s.entry.Kind == field.Field
	return volume, isSplit && slices.Equal(own.Lower, box.Lower) && slices.Equal(own.Upper, box.Upper)
}

// InRankOrder reports whether a volume's Data may have a Stream.
func (s *SplitSet) InRankOrder(volume int) bool {
	last := int64(-1)
	for rank := range s.layout.NodeRanks(volume) {
		if rank < last {
			return false
		}
		last = rank
	}
	return true
}

// cursorIn returns an output in which only one volume's cursor writes, and to this file.
func (s *SplitSet) cursorIn(file disk.File, volume int) (*output, *cursor) {
	o := s.outputTo(nil, make([]disk.Tail, len(s.lists)))
	o.cursors[volume].volumes = &openVolumes{files: map[int]disk.File{volume: file}}
	return o, o.cursors[volume]
}

// Write fills an empty file with a volume, whose sites data holds, and returns their share
// of the checksum. The master then still lacks its checksum: see [SplitSet.Complete].
func (s *SplitSet) Write(ctx context.Context, file disk.File, volume int, data Data) (share lattice.Checksum, err error) {
	o, c := s.cursorIn(file, volume)
	if err := errors.Join(o.header(s.xml), o.metadata(s.entry)); err != nil {
		return share, err
	}
	err = c.frame(o.binaryHeader(s.entry, volume), func(out io.WriteCloser) (err error) {
		share, err = data.pump(ctx, data.node(s.layout, volume), out)
		return err
	})
	return share, cmp.Or(err, c.flush())
}

// Data returns the sites that Write left in a volume.
func (s *SplitSet) Data(volume *Glance) (disk.Span, error) {
	data := volume.Binary(0)
	if !data.Exists() || data.Length != s.entry.lengths[0] {
		return data, errs.Damagedf("%s no longer has the %d bytes of its sites", volume.file.Path, s.entry.lengths[0])
	}
	return data, nil
}

// ShareIn returns the share of the checksum that a volume's data has, if it is laid out as this set's would be.
func (s *SplitSet) ShareIn(ctx context.Context, data disk.Span, volume int) (lattice.Checksum, error) {
	if !data.Exists() || data.Length != s.entry.lengths[volume] {
		return lattice.Checksum{}, errs.Invalidf("the volume is not that of one node")
	}
	d := Data{Source: field.Source{Description: s.entry.Description, BigEndian: true}, Stream: data.Open(data.File)}
	return d.pump(ctx, d.node(s.layout, volume), nil)
}

// Complete ends the master at path with the record's checksum. It can be repeated.
func (s *SplitSet) Complete(path string, sum lattice.Checksum) error {
	if err := s.entry.confirm(sum); err != nil {
		return err
	}
	master, err := GlanceAt(path)
	if err != nil {
		return err
	}
	defer master.Close()
	data, err := s.Data(master)
	if err != nil {
		return err
	}
	if err := disk.Change(path, func(file disk.File) error {
		_, c := s.cursorIn(file, 0)
		c.offset, c.midway = data.End, true
		return errors.Join(file.Truncate(data.End), c.text(checksumText(sum), true), c.flush())
	}); err != nil {
		return fmt.Errorf("the master volume cannot be given its checksum: %w", err)
	}
	return nil
}

// Warnings returns what the user should know once the set is whole.
func (s *SplitSet) Warnings() []string { return s.warningsOfNew(census{}.with(s.entry)) }
