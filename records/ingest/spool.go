package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/parallel"
	"github.com/qiofs/qiofs/records/system/fault"
)

// A spool keeps the bytes of a pipe in a nameless file. It can be read while they
// arrive, so that the disk need not stand idle: a read waits for the bytes that it wants.
type spool struct {
	mapped  *disk.Mapped
	size    int64
	arrived atomic.Int64

	mu      sync.Mutex
	grown   sync.Cond
	failure error
}

func startSpool(ctx context.Context, room *workspace, from piped) (*spool, error) {
	file, err := disk.Scratch(room.dir)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) { // an append or a comparison needs no right to the directory
		file, err = disk.Scratch(os.TempDir())
	}
	if err == nil {
		room.later(func() { file.Close() }) // this also ends the copy
		err = file.Truncate(from.size)
	}
	if err != nil {
		return nil, fmt.Errorf("a pipe that is not in the file's order must wait on disk: %w", err)
	}
	s := &spool{mapped: disk.Map(file, 0, from.size), size: from.size}
	s.grown.L = &s.mu
	room.later(s.mapped.Close)
	go func() {
		s.note(0, parallel.Stages(ctx, from.size, parallel.Reading(from.reader), parallel.Writing(writerFunc(func(block []byte) (int, error) {
			n, err := file.Write(block)
			s.note(int64(n), err)
			return n, err
		}))))
	}()
	return s, nil
}

func (s *spool) note(bytes int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrived.Add(bytes)
	s.failure = err
	s.grown.Broadcast()
}

// await waits until the bytes before end have arrived. If they never do, it raises a fault, for [disk.Guard] to catch.
func (s *spool) await(end int64) {
	if s.arrived.Load() >= end {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.arrived.Load() < end {
		if s.failure != nil {
			fault.Raise(s.failure)
		}
		s.grown.Wait()
	}
}

func (s *spool) Bytes() []byte {
	s.await(s.size)
	return s.mapped.Bytes()
}

func (s *spool) Storage(itemSize int) lattice.Storage {
	return arrivingItems{s, s.mapped.Storage(itemSize), int64(itemSize)}
}

type arrivingItems struct {
	spool    *spool
	items    lattice.Storage
	itemSize int64
}

func (a arrivingItems) Fetch(dst []byte, m lattice.Move) {
	a.spool.await((m.Position+(m.Count-1)*m.Step)*a.itemSize + int64(m.Skip+m.Size))
	a.items.Fetch(dst, m)
}
