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
		missing, err := s.conclude(ctx)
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
		if err := s.removeMovedVolumes(); err != nil {
			return err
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
	return errs.Invalidf("there is no such job")
}

// sealedRecord looks at the file afresh, and returns the job's record or nil.
func (s *session) sealedRecord() *write.Found {
	s.file = place(s.Path)
	return s.file.recordOf(s.Name)
}

// tidy ends a job that another process has sealed. That one may have died before it could.
func (s *session) tidy() {
	s.Sealed = true
	if s.dir.Entered(job.Sealing) {
		if w, err := write.Open(s.Path, write.Options{}); err == nil { // this cuts the room that the append had to spare
			w.Close()
		}
	}
	_ = s.dir.Remove() // it does no harm where it stays, and a copy may be read-only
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
func (s *session) createEmpty(ctx context.Context) error {
	if !s.Create || s.Overwrite || s.file.exists || s.Volumes != packing.SingleFile {
		return nil
	}
	// Parts come only after the file, so any that are there without it belong to one that the user has deleted.
	forget := s.dir.Remnants()
	if place(s.Path).exists {
		return nil
	}
	forget()
	if err := s.makeFile(ctx, s.Path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
