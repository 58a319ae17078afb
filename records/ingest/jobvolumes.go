package ingest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/rename"
)

// moveVolumes seals a new set by renaming its parts. The master goes last, since a set is
// found by its master. A part that a killed process has moved keeps its ticket, and so still counts.
func (s *sealing) moveVolumes(ctx context.Context) error {
	set, err := s.plan.splitSet(s.Path)
	if err != nil {
		return err
	}
	resumed := s.dir.Entered(job.Moving)
	if _, taken := qio.FindSet(s.Path); s.file.exists || taken && !resumed {
		return disk.Taken(s.Path)
	}
	paths, sum, err := s.inspectVolumes(ctx, set, resumed)
	if err != nil {
		return err
	}
	job.BeforeChange()
	if err := set.Complete(paths[0], sum); err != nil {
		return err
	}
	if err := s.move(paths, set.Paths()); err != nil {
		return err
	}
	report.Note(ctx, set.Warnings()...)
	return nil
}

// maxRereadBytes is the most that one host reads again only to print a plaquette.
const maxRereadBytes = 64 << 20

// inspectVolumes returns where each volume lies now, and the record's checksum.
// It reads the sites of a large record only if there is a plaquette to compare.
func (s *sealing) inspectVolumes(ctx context.Context, set *write.SplitSet, resumed bool) (paths []string, sum lattice.Checksum, err error) {
	room := new(workspace)
	defer room.clear()
	paths, layout := set.Paths(), s.plan.layout()
	sites := lattice.Concatenated{Parts: make([]lattice.Storage, len(paths)), Each: layout.NodeSites()}
	for _, p := range s.look.Parts {
		v, _ := set.VolumeOf(layout.NodeBox(p.Node))
		if disk.Reveal(p.Path()); !resumed || disk.Exists(p.Path()) {
			paths[v] = p.Path()
		} else {
			disk.Reveal(paths[v])
		}
		volume, err := write.GlanceAt(paths[v])
		if job.IsGone(err) {
			return nil, sum, lostPart(p)
		} else if err != nil {
			return nil, sum, err
		}
		data, err := set.Data(volume)
		room.later(volume.Close)
		volume.Rest()
		if err != nil {
			return nil, sum, badPart(p)
		}
		sites.Parts[v], sum = data.Storage(s.plan.Description.SiteSize()), sum.Combine(shareOf(p))
	}
	if d := s.plan.Description; s.inspector.watches(d) && (s.inspector.want != nil || d.Size() <= maxRereadBytes) {
		err = s.inspector.scan(ctx, field.Source{Description: s.plan.Description, Storage: set.Layout().ByRank(sites), BigEndian: true})
	}
	return paths, sum, err
}

func (s *sealing) move(paths, finals []string) error {
	dir := filepath.Dir(finals[0])
	if err := s.removeMovedVolumes(finals...); err != nil { // of an earlier launch, with another grid
		return err
	}
	if _, err := s.dir.Enter(job.Moving); err != nil {
		return err
	}
	for v := 1; v < len(paths); v++ {
		job.BeforeChange()
		if err := os.Rename(paths[v], finals[v]); err != nil {
			return err
		}
	}
	if err := errors.Join(disk.Real{}.SyncDir(dir), s.checkStillWanted()); err != nil {
		return err
	}
	job.BeforeChange()
	if err := rename.NoReplace(paths[0], finals[0]); err != nil {
		return err
	}
	return disk.Real{}.SyncDir(dir)
}

// removeMovedVolumes undoes a seal that was killed before its master had its name. It spares some volumes.
func (s *session) removeMovedVolumes(spared ...string) (err error) {
	set, found := qio.FindSet(s.Path)
	if !found || !s.dir.Entered(job.Moving) {
		return nil
	}
	for _, node := range set.Nodes() {
		if path := set.Path(node); !slices.Contains(spared, path) {
			disk.Reveal(path)
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
