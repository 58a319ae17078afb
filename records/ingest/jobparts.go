package ingest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/parallel"
)

var errBadPart = errors.New("it is not sealed, as a part is no longer as it was written")

// badPart has the job await a node again.
func badPart(p job.Part) error {
	p.Discard()
	return errs.Damagedf("%w: run node %d again", errBadPart, p.Node)
}

// joinedParts is the content of a job: its nodes' bytes, one after another.
type joinedParts struct {
	parts    []job.Part
	files    []*disk.Mapped
	partSize int64
}

func openParts(room *workspace, parts []job.Part, partSize int64) (*joinedParts, error) {
	j := &joinedParts{parts: parts, partSize: partSize}
	for _, p := range parts {
		file, err := os.Open(p.Path())
		if job.IsGone(err) {
			return nil, lostPart(p)
		} else if err != nil {
			return nil, err
		}
		room.later(func() { file.Close() })
		disk.Refresh(p.Path())
		if info, err := file.Stat(); err != nil {
			return nil, err
		} else if info.Size() != partSize {
			return nil, badPart(p)
		}
		mapped := disk.Map(file, 0, partSize)
		room.later(mapped.Close)
		if mapped.Bytes() != nil {
			file.Close() // a job may have more nodes than a process has descriptors
		}
		j.files = append(j.files, mapped)
	}
	return j, nil
}

// lostPart tells a part that its node has withdrawn from one whose bytes alone are gone.
func lostPart(p job.Part) error {
	if !p.IsDone() {
		return errOvertaken
	}
	return badPart(p)
}

// check compares each part with the sum that its node took of its input.
func (j *joinedParts) check(ctx context.Context) error {
	return parallel.Each(ctx, int64(len(j.parts)), func(n int64) error {
		sum := crc32.New(castagnoli)
		if err := j.files[n].Copy(ctx, sum); err != nil {
			return fmt.Errorf("the part of node %d: %w", n, err)
		}
		if uint64(sum.Sum32()) != j.parts[n].Sum {
			return badPart(j.parts[n])
		}
		return nil
	})
}

func (j *joinedParts) anyOrder(context.Context, *workspace) (randomAccess, error) { return j, nil }

func (j *joinedParts) Bytes() []byte { return nil }

func (j *joinedParts) Storage(itemSize int) lattice.Storage {
	all := lattice.Concatenated{Each: j.partSize / int64(itemSize)}
	for _, file := range j.files {
		all.Parts = append(all.Parts, file.Storage(itemSize))
	}
	return all
}
