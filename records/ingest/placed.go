package ingest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A placed is a file or set as its name was last looked up. Other hosts may have made or removed it since.
type placed struct {
	name   string // as the user gave it
	master string // the file that has the header; the name itself if there is none
	exists bool
}

// place asks the file server, as this host may remember that a name was absent.
func place(name string) placed {
	for _, path := range []string{name, qio.Set{Plain: name}.Path(0)} {
		if disk.Reveal(path); disk.Exists(path) {
			break
		}
	}
	master, _ := write.MasterOf(name) // whoever opens it says what is wrong
	master = cmp.Or(master, name)
	return placed{name, master, disk.Exists(master)}
}

// jobs returns the file's jobs. A set has the same ones before it is made as afterwards.
func (p placed) jobs() job.Shelf {
	return job.ShelfOf(strings.TrimSuffix(p.master, qio.Set{}.Path(0)))
}

func (p placed) glance() (*write.Glance, error) {
	if !p.exists {
		if _, err := write.MasterOf(p.name); err != nil {
			return nil, err
		}
		if err := disk.CheckNoRewrite(p.master); err != nil {
			return nil, err
		}
	}
	return write.GlanceAt(p.master)
}

// recordOf returns the record that a job has sealed, or nil.
func (p placed) recordOf(name string) *write.Found {
	master, err := write.GlanceAt(p.master)
	if err != nil { // then it has no records, or a writer will say why
		return nil
	}
	defer master.Close()
	if found := master.Find(func(r write.Found) bool { return r.Job == job.Label(name) }); found != nil {
		return found
	}
	return p.recordByReceipt(master, name)
}

// JobStatus says which nodes a [Job] awaits.
type JobStatus = job.Status

// PendingJob returns the job that is writing to a file or set, or nil if there is none.
func PendingJob(path string) (*JobStatus, error) {
	file := place(path)
	name := file.openJob("")
	if name == "" {
		return nil, disk.CheckNoOldJob(file.master)
	}
	parts, err := file.jobs().Dir(name).Look(false)
	if job.IsGone(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: the job that writes to it: %w", path, err)
	}
	return &parts.Status, nil
}

// openJob returns the name of a job that has begun and is not sealed, or "". It passes over the caller's own.
func (p placed) openJob(own string) string {
	for _, name := range p.jobs().Names() {
		if name != own && p.recordOf(name) == nil {
			return name
		}
	}
	return ""
}

// checkNoJob keeps other records from coming before that of an open job, whose user may not know that it is unfinished.
func (p placed) checkNoJob(own string) error {
	if name := p.openJob(own); name != "" {
		return fmt.Errorf("%s: %w: the job %q is writing a record; let it end, or %v, or %v", p.name, errs.ErrLocked, name, advice.FinishJob, advice.AbortJob)
	}
	return disk.CheckNoOldJob(p.master)
}

// CheckWritable refuses a name that lies in an archive, or that a job is writing to.
func CheckWritable(name string) error {
	return cmp.Or(archive.CheckWritable(name), place(name).checkNoJob(""))
}
