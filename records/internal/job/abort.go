package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
)

var errNothingToUndo = errors.New("the job had reserved nothing")

// Abort gives the job up, and leaves the file as it was. If the job has been sealed, it returns a [SealedError].
func (j *Job) Abort(ctx context.Context) error {
	if j.hasLock() {
		_, dir, _ := disk.JobOf(j.Master)
		os.Remove(filepath.Join(dir, ballastFile)) // an earlier abort may have done so
	}
	s, err := j.attendExisting(ctx, errNothingToUndo)
	if err == nil {
		err = s.abort(ctx)
	}
	switch {
	case errors.Is(err, errNothingToUndo):
		return nil
	case errors.Is(err, board.ErrGone):
		return j.checkNotSealed()
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; giving up takes a little room too, so free some and try again", err)
	}
	return err
}

// A job that has filled the disk must still be able to abort, which writes to the
// board. So it keeps that much room in this file, for Abort to free.
const ballastFile = "ballast"

func leaveBallast(b board.Board, nodes int) error {
	const block, blocksBesideNodes = 4096, 16
	ballast := make([]byte, min(nodes+blocksBesideNodes, 4096)*block)
	_, _ = rand.Read(ballast) // zeros take no room where files are compressed
	return os.WriteFile(filepath.Join(string(b), ballastFile), ballast, 0o666)
}

func (s *session) abort(ctx context.Context) error {
	turn, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	// A process that wrote on after the cut would damage the file, or the record that comes next.
	for node := range s.plan.nodes() {
		log := s.nodeLog(node)
		n, err := log.Append(s.member, nodeEntry{Aborted: true})
		if err == nil {
			err = s.expelWriters(ctx, log, n)
		}
		if err != nil {
			return err
		}
	}
	if err := s.member.Guard(func() error { return s.plan.Reservation.Abandon(s.dir()) }); err != nil {
		return err
	}
	return s.unlock(s.member)
}
