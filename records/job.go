package records

import (
	"context"

	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/system/launch"
)

// Job is one record that many processes write together, each the sites of one
// node, on any hosts that share the file system. They may run at once or one
// after another, and one that dies is simply run again.
type Job struct {
	// Path is the file or volume set.
	Path string
	// Name is the same in all the processes, and new for each record of the file.
	Name string
	// NoVerify seals the nodes' parts without checking them against their sums.
	NoVerify bool
	// MixLaunches seals parts together although different launches or batch jobs wrote them.
	MixLaunches bool
	PutOptions
}

func (j Job) inner() ingest.Job {
	return ingest.Job{Path: j.Path, Name: j.Name, NoVerify: j.NoVerify, MixLaunches: j.MixLaunches, PutOptions: j.PutOptions.inner()}
}

// Put writes one node's sites. The input's View has the grid. When Put returns
// nil they are on disk, and it reports whether the record is sealed too.
//
// Only the parts of one launch are sealed together: one mpirun or srun if that
// started a process for each node, and otherwise one batch job or job array.
func (j Job) Put(ctx context.Context, node int, in Input) (sealed bool, err error) {
	place := ingest.Node{Number: node, IfItFits: true}
	if self, err := launch.Self(); err == nil {
		place.Launcher = &self
	}
	outcome, err := j.inner().Put(warning(ctx, j.Warn), place, in.inner())
	return outcome.Sealed, err
}

// Finish seals the record, or says in its error what is missing. It is needed
// only if the process that should have sealed it died, and is not run again.
func (j Job) Finish(ctx context.Context) error {
	_, err := j.inner().Finish(warning(ctx, j.Warn))
	return err
}

// Abort gives the job up, and leaves the file's records as they were.
func (j Job) Abort(ctx context.Context) error { return j.inner().Abort(warning(ctx, j.Warn)) }

// JobStatus says which nodes a [Job] awaits.
type JobStatus = ingest.JobStatus

// PendingJob returns the job that is writing to a file or set, or nil if there is none.
func PendingJob(path string) (*JobStatus, error) { return ingest.PendingJob(path) }

// LauncherNode returns the number that mpirun, mpiexec or srun gave this process.
func LauncherNode() (int, error) {
	self, err := launch.Self()
	return self.Number, err
}
