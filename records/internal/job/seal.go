package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/scatter"
)

// Finish seals the record, or says what is missing. If the job was sealed before, it returns a [SealedError].
func (j *Job) Finish(ctx context.Context) error {
	s, err := j.attendExisting(ctx, errors.New("none of its nodes had been written, so it is given up: run its processes again"))
	if err != nil {
		return err
	}
	status, err := s.conclude(ctx, true)
	if err != nil {
		return err
	}
	return status.obstacle()
}

// attendExisting is attend for those who bring no data. A job whose first process
// died before it posted a plan has nothing to keep: it is unlocked, with the error unbegun.
func (j *Job) attendExisting(ctx context.Context, unbegun error) (*session, error) {
	board.Reveal(j.Master)
	if j.hasLock() {
		return j.attend(ctx, func(*board.Member) (*plan, error) { return nil, unbegun })
	}
	if err := j.checkNotSealed(); err != nil {
		return nil, err
	}
	if other := Holder(j.Master); other != "" {
		return nil, fmt.Errorf("%w, but there is the job %q", errNoJob, other)
	}
	return nil, errNoJob
}

// conclude seals the record if it can. Otherwise the status says why not. A node's
// second run holds the seal back and comes here itself, unless the user insists.
func (s *session) conclude(ctx context.Context, insist bool) (Status, error) {
	status, err := s.concludeInTurn(ctx, insist)
	if errors.Is(err, board.ErrGone) {
		return Status{Name: s.Name, Nodes: s.plan.nodes()}, s.outcome()
	}
	return status, err
}

func (s *session) concludeInTurn(ctx context.Context, insist bool) (status Status, err error) {
	turn, err := s.takeTurn(ctx)
	if err != nil {
		return status, err
	}
	defer turn.End()
	events, err := s.events().Append(s.member, event{Kind: count})
	if err != nil {
		return status, err
	}
	t, err := tallyOf(events, func(n int) (event, error) { return s.events().Read(s.member, n) })
	if err != nil {
		return status, err
	}
	status = t.status(s.Name, s.plan.nodes())
	switch repeating := len(status.Repeating) > 0; {
	case status.obstacle() != nil:
		return status, nil
	case repeating && !insist:
		s.warn("not sealed yet: the %s", status) // that run may be dead, and then nobody else says so
		return status, nil
	case repeating:
		s.warn("these nodes keep the data of their first run, as their second has not ended: %s", spell(status.Repeating))
	}
	return status, s.seal(ctx, t)
}

// takeTurn returns ErrGone if the last holder left nothing to do but clear up.
func (s *session) takeTurn(ctx context.Context) (*board.Turn, error) {
	turn, err := s.member.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	pending, err := s.pending()
	if pending {
		return turn, nil
	}
	defer turn.End()
	if err == nil {
		err = s.clearUp()
	}
	if err == nil {
		err = board.ErrGone
	}
	return nil, err
}

func (s *session) seal(ctx context.Context, t tally) error {
	var sum lattice.Checksum
	for node := range s.plan.nodes() {
		sum = sum.Combine(t[node].Share)
	}
	if want := s.plan.Checksum; want != nil && *want != sum {
		return fmt.Errorf("%w: expected %s, but the payload gives %s; give the job up with --abort", errs.ErrChecksum, want, sum)
	}
	if !s.NoVerify {
		if err := s.readBack(ctx, t, sum); err != nil {
			return err
		}
	}
	// The receipt comes first, since it counts only once its record is there.
	if err := s.member.Guard(func() error {
		if err := s.leaveReceipt(sum); err != nil {
			return err
		}
		return s.plan.Reservation.Seal(s.dir(), sum)
	}); err != nil {
		return err
	}
	for _, warning := range s.plan.Reservation.Warnings {
		s.warn("%s", warning)
	}
	return s.unlock(s.member)
}

// clearUp ends a job whose room is no longer pending. It needs the turn. Either a
// process died after it had sealed, or somebody has removed or replaced the file.
func (s *session) clearUp() error {
	receipt, sealed, err := s.ownReceipt()
	switch {
	case err != nil:
		return err
	case sealed: // it may not have lived to sync, nor to cut the spare room
		err = s.member.Guard(func() error { return s.plan.Reservation.Seal(s.dir(), receipt.Checksum) })
	default:
		s.warn("%s no longer has what the job %q had written, so that is forgotten", s.Path, s.Name)
	}
	if err != nil {
		return err
	}
	return s.unlock(s.member)
}

// outcome is for a process whose board has gone. It returns nil if the job was sealed.
func (s *session) outcome() error {
	_, sealed, err := s.ownReceipt()
	if err == nil && !sealed {
		return errors.New("it was aborted, or its file was replaced")
	}
	return err
}

// readBack checks what the file server has. A host that writes part of a page may
// send all of it, with stale bytes in the place of its neighbour's. This host's own
// copy of the tail was dropped when it looked whether that is still pending.
func (s *session) readBack(ctx context.Context, t tally, sum lattice.Checksum) error {
	cutting, err := scatter.New(s.plan.Description, s.plan.View)
	if err != nil {
		return err
	}
	payload, err := s.plan.Reservation.Payload(s.dir())
	if err != nil {
		return err
	}
	defer payload.Close()
	// One sweep is faster than going node by node, which is then needed only to find the culprits.
	if s.plan.Reservation.Volumes[0].ListWidth == 0 {
		found, err := cutting.ReadBack(ctx, field.BoxOf(s.plan.Description), scatter.Target{Payload: payload})
		if err != nil || found == sum {
			return err
		}
	}
	var wrong []int
	for node := range s.plan.nodes() {
		position, err := s.positions(node, cutting.Box(node))
		if err != nil {
			return err
		}
		found, err := cutting.ReadBack(ctx, cutting.Box(node), scatter.Target{Payload: payload, Position: position})
		if err != nil {
			return err
		}
		if found != t[node].Share {
			wrong = append(wrong, node)
		}
	}
	return s.reopen(wrong)
}

// reopen makes the job await some nodes again.
func (s *session) reopen(nodes []int) error {
	if len(nodes) == 0 {
		return nil
	}
	for _, node := range nodes {
		if _, err := s.events().Append(s.member, event{Kind: spoilt, Node: node}); err != nil {
			return err
		}
		if _, err := s.nodeLog(node).Append(s.member, nodeEntry{}); err != nil {
			return err
		}
	}
	return errs.Damagedf("it is not sealed, as these nodes did not read back as they were written: %s; run them again, one at a time", spell(nodes))
}
