// Package job lets many processes, on many hosts, write one record together.
//
// A job holds the file's lock from its first process to its seal, and has a
// directory within that lock, which it uses as a [board.Board]. It goes through
// three stages, and any process may die at any step of them.
//
// Beginning. One process takes the board's turn, creates the file if need be,
// reserves the record's room at its tail, and posts the plan. The others wait for
// the plan, and check that they mean the same record.
//
// Writing. Each process claims its node in that node's log, which expels an
// earlier process of the node. It writes its sites, syncs, and adds its share of
// the checksum to the node's log and then to the job's log of events. A node that
// has a share is never written again: a second run only compares its input.
//
// Sealing. Events are numbered, so a process knows from its own number whether it
// may be the last. If so it takes the turn, adds up the shares, reads the record
// back, leaves a receipt, seals, and unlocks, which removes the board.
//
// The receipt stays with the file. By it a process that comes after the seal knows
// not to begin the job again.
package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/qio/write"
)

// A Job is one process's knowledge of a job.
type Job struct {
	Name string
	// Path is the file or set as the user named it. Master is the file that has, or will have, its header.
	Path, Master string
	// NoVerify seals without reading the record back.
	NoVerify bool
	// Create makes the file, as Options say, if it does not exist.
	Create  bool
	Options write.Options
	File    File
}

// File is what a job asks of the records that a file has already.
type File interface {
	// Extents returns the lattice's, after checking that the file is packaged as the user expects.
	Extents() (lattice.Extents, error)
	// Has reports whether the record of a receipt is there.
	Has(Receipt) (bool, error)
}

// A SealedError says that the job had been sealed before this process came.
type SealedError struct{ Receipt Receipt }

func (SealedError) Error() string { return "it has been sealed already" }

// A session is this process on the board of a job that has begun.
type session struct {
	*Job
	member *board.Member
	plan   *plan
}

func (j *Job) dir() string { return filepath.Dir(j.Master) }

// Holder returns the name of the job that has locked a master, or "". Unlike [Pending], it asks the file server.
func Holder(master string) string {
	board.Reveal(disk.Sibling(master, ".lock"))
	if name, _, locked := disk.JobOf(master); locked {
		return name
	}
	return ""
}

func (j *Job) hasLock() bool { return j.Name != "" && Holder(j.Master) == j.Name }

// A beginner reserves the record's room. It is called with the turn.
type beginner func(*board.Member) (*plan, error)

// attend joins the job, and begins it if no process has. A board may vanish at
// any moment, when its job is sealed or given up; then it looks again.
func (j *Job) attend(ctx context.Context, begin beginner) (*session, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		s, err := j.attendOnce(ctx, begin)
		if !errors.Is(err, board.ErrGone) {
			return s, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (j *Job) attendOnce(ctx context.Context, begin beginner) (*session, error) {
	member, err := j.join()
	if err != nil {
		return nil, err
	}
	notice, turn, err := member.AwaitNotice(ctx)
	if err != nil {
		return nil, err
	}
	if turn == nil {
		s, pending, err := j.sessionOf(member, notice)
		if pending || err != nil {
			return s, err
		}
		if turn, err = member.TakeTurn(ctx); err != nil {
			return nil, err
		}
	}
	defer turn.End()
	if turn.Notice == "" {
		return j.beginWith(member, turn, begin)
	}
	s, pending, err := j.sessionOf(member, turn.Notice)
	if pending || err != nil {
		return s, err
	}
	if err := s.clearUp(); err != nil {
		return nil, err
	}
	return nil, board.ErrGone
}

// join locks the file, unless the job is over.
func (j *Job) join() (*board.Member, error) {
	if !j.hasLock() {
		if err := j.checkNotSealed(); err != nil {
			return nil, err
		}
	}
	dir, err := disk.LockForJob(j.Master, j.Name)
	if errors.Is(err, fs.ErrNotExist) && dir != "" { // it was unlocked at that very moment
		return nil, board.ErrGone
	} else if err != nil {
		return nil, err
	}
	board.Reveal(dir)
	return board.Board(dir).Join()
}

// sessionOf reads the plan, and reports whether the file still has its room, unsealed.
func (j *Job) sessionOf(member *board.Member, notice string) (s *session, pending bool, err error) {
	p, err := parsePlan(notice)
	if err != nil {
		return nil, false, err
	}
	s = &session{j, member, p}
	pending, err = s.pending()
	return s, pending, err
}

func (s *session) pending() (bool, error) {
	board.Reveal(s.Master) // this host may have looked for it before another created it
	pending, err := s.plan.Reservation.Pending(s.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return pending, err
}

// beginWith leaves no lock behind if it fails: nothing has been written that another run could use.
func (j *Job) beginWith(member *board.Member, turn *board.Turn, begin beginner) (*session, error) {
	var p *plan
	err := j.checkNotSealed()
	if err == nil {
		p, err = begin(member)
	}
	if err != nil {
		return nil, errors.Join(err, j.unlock(member))
	}
	notice, err := p.marshal()
	if err == nil {
		err = turn.Post(notice)
	}
	return &session{j, member, p}, err
}

// unlock ends the job. It needs the turn.
func (j *Job) unlock(member *board.Member) error {
	if err := member.Check(); err != nil {
		return err
	}
	board.BeforeChange()
	return disk.UnlockJob(j.Master, j.Name)
}

func (j *Job) warn(format string, args ...any) {
	if j.Options.Warn != nil {
		j.Options.Warn(fmt.Sprintf(format, args...))
	}
}

var errNoJob = errs.Invalidf("there is no such job")
