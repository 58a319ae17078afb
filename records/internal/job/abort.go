package job

import (
	"context"
	"errors"

	"github.com/qiofs/qiofs/records/internal/board"
)

var errNothingToUndo = errors.New("the job had reserved nothing")

// Abort gives the job up, and leaves the file as it was. If the job has been sealed, it returns a [SealedError].
func (j *Job) Abort(ctx context.Context) error {
	s, err := j.attendExisting(ctx, errNothingToUndo)
	if err == nil {
		err = s.abort(ctx)
	}
	switch {
	case errors.Is(err, errNothingToUndo):
		return nil
	case errors.Is(err, board.ErrGone):
		return j.checkNotSealed()
	}
	return err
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
