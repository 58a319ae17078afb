package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/system/launch"
	"github.com/qiofs/qiofs/records/system/rename"
)

// Job is one record that many processes write together, each the sites of one
// node, on any hosts that share the file system. They may run at once or one
// after another, and one that dies is simply run again. Until the last has
// finished the file is untouched, and other writers are refused.
type Job struct {
	// Path is the file or volume set.
	Path string
	// Name is the same in all the processes, and new for each record of the file.
	Name string
	// NoVerify seals the parts without checking them against their sums.
	NoVerify bool
	// MixLaunches seals parts together although different launches or batch jobs wrote them.
	MixLaunches bool
	PutOptions
}

// A Node is the place of one process in a [Job].
type Node struct {
	Number int
	// Launcher, if not nil, started one process for each node. Only the parts of that
	// launch are then sealed together. Otherwise those of one batch job or job array are.
	Launcher *launch.Process
	// IfItFits means that a Launcher of another size than the grid's is passed over, and not refused.
	IfItFits bool
}

// An Outcome is what one process has seen of its job.
type Outcome struct {
	Sealed bool
	// Plaquettes has that of a gauge field, in the process that sealed it.
	Plaquettes []Plaquette
}

// A session is one process at work on a job.
type session struct {
	Job
	Outcome
	file placed
	dir  job.Dir
	// sealedHere means that this process sealed the record, and so knows which parts it has.
	sealedHere bool
}

func (j Job) do(ctx context.Context, work func(context.Context, *session) error) (Outcome, error) {
	if err := cmp.Or(job.CheckName(j.Name), j.Validate(), archive.CheckWritable(j.Path)); err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", j.Path, err)
	}
	s := &session{Job: j, file: place(j.Path)}
	if _, err := os.Stat(filepath.Dir(s.file.master)); err != nil {
		return Outcome{}, err
	}
	s.dir = s.file.jobs().Dir(j.Name)
	if err := work(ctx, s); err != nil {
		return Outcome{}, fmt.Errorf("%s: job %.80q: %w", j.Path, j.Name, err)
	}
	return s.Outcome, nil
}

// Put leaves one node's sites on disk, in the place of any that it left before, and
// seals the record if they were the last. The input's View has the grid.
//
// After the seal it writes nothing, and succeeds only if the record has the input's very data.
func (j Job) Put(ctx context.Context, node Node, given Input) (Outcome, error) {
	return j.do(ctx, func(ctx context.Context, s *session) error {
		if node.Number < 0 {
			return errs.Invalidf("there is no node %d", node.Number)
		}
		in, err := locate(given, node.Number)
		if err != nil {
			return err
		}
		defer in.close()
		return (&contribution{session: s, Node: node, in: in}).make(ctx)
	})
}

// Finish seals the record, or says in its error what is missing. It is needed
// only if the process that should have sealed it died, and is not run again.
func (j Job) Finish(ctx context.Context) (Outcome, error) {
	return j.do(ctx, func(ctx context.Context, s *session) error {
		missing, err := s.conclude(ctx, false)
		switch {
		case errors.Is(err, errEnded):
			return s.noSuchJob()
		case err == nil && !s.Sealed:
			return errors.New("it " + missing.State())
		}
		return err
	})
}

// Abort gives the job up, and removes its parts. Processes of the job that still
// run then fail. A record that is sealed stays, and is an error.
func (j Job) Abort(ctx context.Context) error {
	_, err := j.do(ctx, func(_ context.Context, s *session) error {
		existed := s.dir.Exists()
		// Up to its last steps a seal fails once the parts are gone, so only then must its process be dead.
		if err := s.clearSeal(); err != nil && (s.dir.Entered(job.Committing) || s.dir.Entered(job.Moving)) {
			return fmt.Errorf("it is being sealed: %w", err)
		}
		switch err := s.dir.Remove(); {
		case err != nil:
			return err
		case s.sealedRecord() != nil:
			return errors.New("it has been sealed already")
		case !existed:
			return s.noSuchJob()
		}
		return nil
	})
	return err
}

func (s *session) noSuchJob() error {
	if other := s.file.openJob(s.Name); other != "" {
		return errs.Invalidf("there is no such job, but there is the job %q", other)
	}
	return cmp.Or(disk.CheckNoOldJob(s.file.master), errs.Invalidf("there is no such job"))
}

// sealedRecord looks at the file afresh, and returns the job's record or nil.
func (s *session) sealedRecord() *write.Found {
	s.file = place(s.Path)
	return s.file.recordOf(s.Name)
}

// tidy ends a job that another process has sealed. That one may have died before it could.
func (s *session) tidy() {
	s.Sealed = true
	_, _ = s.clearSeal(), s.dir.Remove() // what stays does no harm, and a copy may be read-only
}

// clearSeal removes what a process left that was killed while it sealed. It fails if one still has the lock.
func (s *session) clearSeal() error {
	if !s.dir.Entered(job.Sealing) && !s.dir.Entered(job.Moving) {
		return nil
	}
	if s.file.exists {
		w, err := write.Open(s.Path, write.Options{}) // this cuts off an unfinished append
		if err != nil {
			return err
		}
		disk.ClearPartials(s.file.master)
		return w.Close()
	}
	lock, err := s.lockName()
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.removeMovedVolumes()
}

// lockName locks a file that does not exist yet.
func (s *session) lockName() (*disk.Lock, error) {
	lock, err := disk.LockName(s.file.master)
	if err != nil {
		return nil, err
	}
	if place(s.Path).exists {
		return nil, errors.Join(errOvertaken, lock.Close())
	}
	disk.ClearPartials(s.Path)
	return lock, nil
}

// makesFile reports whether the record goes into a new file. The job's first process
// may be making one with no records at this moment, which then comes to the same.
func (s *session) makesFile(o PutOptions) bool {
	return o.Overwrite || o.mayCreate() && (!s.file.exists || rename.InProgress(s.file.master))
}

// describe settles the record that an input is a part of.
func (s *session) describe(ctx context.Context, in *input, isSealed bool) (err error) {
	if err := in.sniff(ctx); err != nil {
		return err
	}
	if s.makesFile(s.PutOptions) && !isSealed {
		s.Extents, err = s.newExtents(in)
	} else {
		err = s.adoptExtents()
	}
	if err == nil {
		err = (&describer{extents: s.Extents, basis: s.StoredBasis}).describe(in)
	}
	if err != nil {
		return err
	}
	if in.node >= in.nodes() {
		return errs.Invalidf("there is no node %d, as the grid has %d: %v, or in the BinX", in.node, in.nodes(), advice.GiveGrid)
	}
	in.inspector = s.inspectorOf(in.name)
	return cmp.Or(s.checkHasLinks(in), in.checkSize())
}

// adoptExtents takes the lattice from a file that exists.
func (s *session) adoptExtents() error {
	extents, err := s.headerOf(s.file)
	if err != nil {
		return err
	}
	if extents == nil { // another program's file, which is no set
		file, err := store.Open(s.Path, store.Options{NoVerify: true})
		if err != nil {
			return err
		}
		extents = file.Extents()
		file.Close()
	}
	switch {
	case extents == nil && s.Extents == nil:
		return errs.Invalidf("it does not give its lattice's extents: %v", advice.GiveExtents)
	case extents == nil:
	case s.Extents != nil && s.Extents.String() != extents.String():
		return errs.Invalidf("expected the extents %s, found %s", s.Extents, extents)
	default:
		s.Extents = extents
	}
	return nil
}

// createEmpty gives a job that creates a single file something to show, and finds early whether it can.
func (s *session) createEmpty(ctx context.Context, launchName string) error {
	if !s.Create || s.Overwrite || s.file.exists || s.Volumes != packing.SingleFile {
		return nil
	}
	// Parts come only after the file, so any that are there without it were meant for one that the user has deleted or moved.
	remnants := s.dir.Remnants()
	if place(s.Path).exists {
		return nil
	}
	if launchName == launch.Batch() { // a launcher's own name tells the runs apart
		remnants.Forget()
	}
	if err := s.makeFile(ctx, s.Path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
