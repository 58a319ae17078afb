package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

var (
	errEnded = errors.New("the job has neither its parts nor its record")
	// errOvertaken means that another process has changed what the seal set out from.
	errOvertaken = errors.New("the job has moved on")
)

// conclude seals the record if one run has all its parts. Otherwise the status says what is missing.
// Several nodes may try at once. One gets the file's lock, and the others wait until they see the record.
// A process that is not patient has been told that the others are gone.
func (s *session) conclude(ctx context.Context, patient bool) (job.Status, error) {
	start, hasSpoken := time.Now(), false
	for pause := 2 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		look, err := s.dir.Look(s.MixLaunches)
		if s.sealedRecord() != nil { // the parts go only after the record has come
			s.tidy()
			return look.Status, nil
		}
		switch {
		case job.IsGone(err):
			return look.Status, errEnded
		case err != nil || !look.IsWhole():
			return look.Status, err
		}
		seal := &sealing{session: s, look: look}
		err = seal.run(ctx)
		switch waited := time.Since(start); {
		case err == nil:
			s.Sealed, s.sealedHere, s.Plaquettes = true, true, seal.inspector.result()
			return look.Status, s.dir.Remove()
		case errors.Is(err, errBadPart):
			return look.Status, err
		case seal.wasOvertaken(err):
		case !errors.Is(err, errs.ErrLocked) || waited > seal.patience(patient):
			return look.Status, fmt.Errorf("%w. The job keeps its parts: %v, or %v", err, advice.FinishJob, advice.AbortJob)
		case waited > 2*moment && !hasSpoken:
			hasSpoken = true
			report.Notef(ctx, "this process waits, as another seems to be sealing the record (%v)", err)
		}
		select {
		case <-ctx.Done():
			return look.Status, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// A sealing is one attempt to make a record of a run's parts.
type sealing struct {
	*session
	look      job.Look
	plan      plan
	inspector *inspector
}

// wasOvertaken reports whether an error comes of another process's work, so that it is worth looking again.
func (s *sealing) wasOvertaken(err error) bool {
	metAnother := errors.Is(err, errs.ErrLocked) || errors.Is(err, errs.ErrChanged) || errors.Is(err, fs.ErrExist)
	return errors.Is(err, errOvertaken) || !s.dir.StillHas(s.look) || metAnother && s.sealedRecord() != nil
}

// moment is how long any other writer has to finish.
const moment = 3 * time.Second

// patience gives a process that seals this job the time to copy the record slowly.
func (s *sealing) patience(patient bool) time.Duration {
	const slowBytesPerSecond = 10e6
	if !patient || !s.dir.Entered(job.Sealing) {
		return moment
	}
	return time.Minute + time.Duration(s.plan.Description.Size()/slowBytesPerSecond)*time.Second
}

func (s *sealing) run(ctx context.Context) (err error) {
	if err := json.Unmarshal(s.look.Run.Plan, &s.plan); err != nil {
		return fmt.Errorf("its plan cannot be read: %w", err)
	}
	if _, err := field.LayoutOf(s.plan.Description, s.plan.View); err != nil {
		return fmt.Errorf("its plan cannot be read: %w", err)
	}
	o := &s.plan.Options
	o.Plaquette, o.Unguarded = cmp.Or(s.Plaquette, o.Plaquette), s.Unguarded || o.Unguarded
	if _, isLinks := field.LinksOf(s.plan.Description); o.Plaquette != nil && !isLinks {
		return errNoLinks
	}
	s.inspector = o.inspectorOf("the record")
	leave, err := s.dir.Enter(job.Sealing)
	if err != nil {
		return err
	}
	defer func() {
		if errors.Is(err, errs.ErrLocked) {
			leave()
		}
	}()
	if !s.file.exists {
		lock, err := s.lockName()
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	if s.plan.Volumes {
		return s.moveVolumes(ctx)
	}
	return s.copyParts(ctx)
}

// copyParts is an ordinary write, of a record whose bytes lie in the parts.
func (s *sealing) copyParts(ctx context.Context) error {
	ctx, finish := report.Begin(ctx, s.Path, s.plan.Description.Size())
	defer finish()
	o := s.plan.Options
	record := (&arrival{Group: s.plan.group(), open: s.lendParts, inspector: s.inspector}).record("")
	if s.makesFile(o) {
		return o.makeFile(ctx, s.Path, record)
	}
	w, err := write.Open(s.Path, write.Options{Extents: o.Extents, Packaging: o.Packaging})
	if err != nil {
		return err
	}
	defer w.Close()
	return w.Append(ctx, record)
}

// checkStillWanted is the last look before the record counts. A node that has begun again may bring other data.
func (s *sealing) checkStillWanted() error {
	if _, err := s.dir.Enter(job.Committing); err != nil {
		return err
	}
	if !s.dir.StillHas(s.look) {
		return errOvertaken
	}
	return nil
}

// lendParts runs under the file's lock. It checks the parts against their sums while they are used.
func (s *sealing) lendParts(ctx context.Context, use func(content) error) error {
	if s.sealedRecord() != nil {
		return errOvertaken
	}
	room := new(workspace)
	defer room.clear()
	parts, err := openParts(room, s.look.Parts, s.plan.Description.Size()/int64(len(s.look.Parts)))
	if err != nil {
		return err
	}
	checkCtx, stop := context.WithCancel(ctx)
	defer stop()
	var checking errgroup.Group
	if !s.NoVerify {
		checking.Go(func() error { return parts.check(checkCtx) })
	}
	// A bad part may be the reason why the inspector refuses the links, so the check goes on after that.
	useErr := use(parts)
	if useErr != nil && !errors.Is(useErr, errs.ErrInvalid) {
		stop()
	}
	switch err := checking.Wait(); {
	case errors.Is(err, errBadPart) || useErr == nil && err != nil:
		return err
	case useErr != nil:
		return useErr
	}
	return s.checkStillWanted()
}
