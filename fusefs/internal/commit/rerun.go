package commit

import (
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/system/launch"
)

// A run of several writers may fail, and be repeated without truncating the file. The
// parts that it left must not complete the new run's. A new run shows in two ways: its
// writers come from another mpirun or srun, or one of them changes a part that was there.

// admit is told of each process that opens the file for writing, and whether it is the first after a rest.
func (f *File) admit(c *Change, process int, isFirst bool) {
	var own string
	_ = c.unlocked(func() error { own = launch.Of(process); return nil })
	isOtherLaunch := own != "" && f.launch != "" && own != f.launch
	if own != "" {
		f.launch = own
	}
	f.unit.inspect(c)
	if !f.unit.state.IsUnfinished(f.part) {
		return
	}
	if isFirst || isOtherLaunch {
		f.staged.Resume()
	}
	if isOtherLaunch {
		f.startAgain()
	}
}

func (f *File) startAgain() {
	f.staged.ForgetEarlier()
	report.Notef(f.engine.ctx, "%s: a new run has begun to write it, so the parts that an earlier run left no longer count", f.entry.Path())
}
