package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/input"
	"github.com/qiofs/qiofs/records/internal/scatter"
)

// A nodeEntry is a step in the life of one node. The zero entry frees the node to be written again.
type nodeEntry struct {
	Writer  string         `json:"writer,omitempty"` // this member has started on it
	Share   *scatter.Share `json:"share,omitempty"`  // it is on disk
	Aborted bool           `json:"aborted,omitempty"`
}

func (s *session) nodeLog(node int) board.Log[nodeEntry] {
	return board.Log[nodeEntry]{Board: s.member.Board, Name: fmt.Sprint("node.", node)}
}

// A Part is what one process brings to a job.
type Part struct {
	Node int
	// Resolve describes the input, once the lattice is known.
	Resolve func(lattice.Extents) (*input.Record, error)
	// Progress is told how many bytes will be written. What it returns, if not nil, then hears of them.
	Progress func(total int64) func(bytes int64)
}

// Write puts one node's sites on disk, and seals the record if they were the last.
// It reports whether it saw the record sealed. If the job was sealed before, it
// leaves the input unread, and returns a [SealedError].
func (j *Job) Write(ctx context.Context, part Part) (sealed bool, err error) {
	s, err := j.attend(ctx, func(member *board.Member) (*plan, error) { return j.begin(member, part.Resolve) })
	if err != nil {
		return false, err
	}
	record, err := part.Resolve(s.plan.Description.Extents)
	if err == nil {
		err = s.agree(record)
	}
	if err != nil {
		return false, err
	}
	n, err := s.contribute(ctx, part, record)
	switch {
	case errors.Is(err, errShared):
		err = s.outcome()
		return err == nil, err
	case errors.Is(err, errUnread):
		return j.Write(ctx, part)
	case errors.Is(err, board.ErrGone):
		return false, fmt.Errorf("node %d was not stored: the job was aborted, or another process has taken the node over", part.Node)
	case err != nil:
		return false, err
	}
	return s.sealIfLast(ctx, n)
}

// sealIfLast follows event n. Every node that is done has an event, so the last to finish has a high number.
func (s *session) sealIfLast(ctx context.Context, n int) (sealed bool, err error) {
	if n < s.plan.nodes()-1 {
		return false, nil
	}
	status, err := s.conclude(ctx, false)
	if err == nil && len(status.Differing) > 0 {
		err = status.obstacle()
	}
	return err == nil && len(status.Awaited)+len(status.Repeating) == 0, err
}

// The board can vanish under a process that has done no harm, since others may seal without it.
var (
	errUnread = errors.New("the job ended before the input was read")
	errShared = errors.New("the job ended after the node's share was left")
)

// contribute leaves the node's share, and returns the number of the event that says so.
func (s *session) contribute(ctx context.Context, part Part, record *input.Record) (int, error) {
	n, share, err := s.claim(ctx, part.Node)
	if errors.Is(err, board.ErrGone) {
		return 0, errUnread
	} else if err != nil {
		return 0, err
	}
	if share != nil {
		err = s.compare(ctx, part.Node, record, *share)
	} else {
		share, err = s.store(ctx, part, record, n)
	}
	if err != nil {
		return 0, err
	}
	number, err := s.events().Append(s.member, event{Kind: done, Node: part.Node, Share: share.Checksum})
	if err == nil {
		err = s.member.Sync()
	}
	if errors.Is(err, board.ErrGone) {
		return 0, errShared
	}
	return number, err
}

// claim makes this process the node's only writer, and returns the number of the
// entry that says so. If the node is on disk already, it returns its share instead.
func (s *session) claim(ctx context.Context, node int) (int, *scatter.Share, error) {
	log := s.nodeLog(node)
	for known := 0; ; {
		n, last, err := log.Last(s.member, known)
		switch {
		case err != nil || last.Share != nil:
			return 0, last.Share, err
		case last.Aborted:
			return 0, nil, errors.New("it is being aborted; if that was interrupted, run --abort again")
		}
		added, err := log.Add(s.member, n, nodeEntry{Writer: s.member.ID})
		switch {
		case err != nil:
			return 0, nil, err
		case added:
			return n, nil, s.expelWriters(ctx, log, n)
		}
		known = n + 1
	}
}

// expelWriters stops all who started on a node before entry n, and may not be as dead as they seemed.
func (s *session) expelWriters(ctx context.Context, log board.Log[nodeEntry], n int) error {
	var after nodeEntry
	for i := n - 1; i >= 0; i-- {
		entry, err := log.Read(s.member, i)
		if err == nil && after.Share == nil { // one that left a share has stopped writing
			err = s.member.Expel(ctx, entry.Writer)
		}
		if err != nil {
			return err
		}
		after = entry
	}
	return nil
}

// store writes the node whose claim is entry n of its log.
func (s *session) store(ctx context.Context, part Part, record *input.Record, n int) (*scatter.Share, error) {
	var share scatter.Share
	if err := s.withInput(ctx, record, func(cutting *scatter.Plan, data *input.Data) error {
		payload, err := s.plan.Reservation.Payload(s.dir())
		if err != nil {
			return err
		}
		position, err := s.positions(part.Node, cutting.Box(part.Node))
		if err == nil {
			share, err = cutting.Write(ctx, part.Node, data.Node(part.Node),
				scatter.Target{Payload: payload, Position: position, Guard: s.member.Guard, Progress: part.Progress(record.Size())})
		}
		if err == nil {
			err = payload.Sync()
		}
		return errors.Join(err, payload.Close())
	}); err != nil {
		return nil, fmt.Errorf("%w; the job awaits node %d until it is run again, or --abort is given", err, part.Node)
	}
	added, err := s.nodeLog(part.Node).Add(s.member, n+1, nodeEntry{Share: &share})
	if !added && err == nil {
		err = board.ErrGone
	}
	return &share, err
}

// compare accepts a second run of a node that is on disk, if it brings the same
// data. Other data means that two runs of a program have met in one job, whose
// record would be a mixture. So it blocks the seal.
func (s *session) compare(ctx context.Context, node int, record *input.Record, share scatter.Share) error {
	// Until that is known, the other nodes of this run must not seal.
	if _, err := s.events().Append(s.member, event{again, node, share.Checksum}); errors.Is(err, board.ErrGone) {
		return errUnread
	} else if err != nil {
		return err
	}
	var fingerprint uint64
	err := s.withInput(ctx, record, func(cutting *scatter.Plan, data *input.Data) (err error) {
		fingerprint, err = cutting.Fingerprint(node, data.Node(node))
		return err
	})
	switch {
	case err != nil:
		return errors.Join(err, s.withdraw(ctx, node, share))
	case fingerprint == share.Fingerprint:
		return nil
	}
	if _, err := s.events().Append(s.member, event{Kind: differs, Node: node}); errors.Is(err, board.ErrGone) {
		return errs.Invalidf("node %d was written before with other data, and this was not stored; the job has ended meanwhile", node)
	} else if err != nil {
		return err
	}
	return errs.Invalidf("node %d was written before with other data, and this was not stored: give the job up with --abort, and run all its processes again", node)
}

// withdraw ends a second run whose input failed, which says nothing against the
// first. The other nodes may have left the seal to it meanwhile.
func (s *session) withdraw(ctx context.Context, node int, share scatter.Share) error {
	n, err := s.events().Append(s.member, event{failed, node, share.Checksum})
	if errors.Is(err, board.ErrGone) {
		return nil
	}
	if err == nil && ctx.Err() == nil {
		_, err = s.sealIfLast(ctx, n)
	}
	return err
}

func (s *session) withInput(ctx context.Context, record *input.Record, use func(*scatter.Plan, *input.Data) error) error {
	cutting, err := scatter.New(record.Description, record.View)
	if err != nil {
		return err
	}
	return record.Read(ctx, s.Options.Warn, func(data *input.Data) error { return use(cutting, data) })
}
