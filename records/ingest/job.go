package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/input"
	"github.com/qiofs/qiofs/records/internal/job"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

// Job is one record that many processes write together, each the sites of one
// node, on any hosts that share the file system. They may run at once or one
// after another, and one that dies is simply run again. Until the last has
// finished, readers see the file as it was, and other writers are refused.
type Job struct {
	// Path is the file or volume set.
	Path string
	// Name is the same in all the processes, and new for each record of the file.
	Name string
	// NoVerify seals the record without first reading it back.
	NoVerify bool
	PutOptions
}

// JobStatus says which nodes a [Job] awaits.
type JobStatus = job.Status

// PendingJob returns the job that is writing to a file or set, or nil if there is none.
func PendingJob(path string) (*JobStatus, error) {
	master, err := Job{Path: path}.master()
	if err != nil {
		return nil, err
	}
	status, err := job.Pending(master)
	if err != nil {
		return nil, fmt.Errorf("%s: the job that writes to it: %w", path, err)
	}
	return status, nil
}

// Put writes one node's sites. The input's View has the grid. When Put returns
// nil they are on disk, and it reports whether the record is sealed too.
//
// A node that is already on disk is never written again, before the seal or
// after it. Put then succeeds only if the input is the same as before.
func (j Job) Put(ctx context.Context, node int, in Input) (sealed bool, err error) {
	part := job.Part{Node: node, Progress: j.startProgress, Resolve: func(extents lattice.Extents) (*input.Record, error) {
		r, err := resolveInput(&input.Resolver{Extents: extents, OneNode: true}, in)
		if err == nil && (node < 0 || node >= r.Nodes()) {
			err = errs.Invalidf("there is no node %d, as the grid has %d: give the grid with --grid, or in the BinX", node, r.Nodes())
		}
		return r, err
	}}
	err = j.do(func(inner *job.Job) (err error) {
		sealed, err = inner.Write(ctx, part)
		if before := new(job.SealedError); errors.As(err, before) {
			err = j.compare(ctx, before.Receipt, part)
			sealed = err == nil
		}
		return err
	})
	return sealed, err
}

// Finish seals the record, or says in its error what is missing. It is needed
// only if the process that should have sealed it died, and is not run again.
func (j Job) Finish(ctx context.Context) error {
	return j.do(func(inner *job.Job) error {
		if err := inner.Finish(ctx); !errors.As(err, new(job.SealedError)) {
			return err
		}
		return nil
	})
}

// Abort gives the job up, and leaves the file's records as they were. Processes
// of the job that still run then fail. A record that is sealed stays, and is an error.
func (j Job) Abort(ctx context.Context) error {
	return j.do(func(inner *job.Job) error { return inner.Abort(ctx) })
}

func (j Job) do(work func(*job.Job) error) error {
	writing, err := j.writing()
	if err == nil {
		err = j.Validate()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.Path, err)
	}
	writing.Reading.Name = j.Path
	board.Reveal(j.Path)
	master, err := j.master()
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(master)); err != nil {
		return err
	}
	err = work(&job.Job{Name: j.Name, Path: j.Path, Master: master, NoVerify: j.NoVerify, Create: j.Create, Options: writing, File: jobFile{j, master}})
	if err != nil {
		return fmt.Errorf("%s: job %.80q: %w", j.Path, j.Name, err)
	}
	return nil
}

// master returns the file whose lock the job takes. All processes must find the
// same one, whether they come before it is created, meanwhile, or afterwards.
func (j Job) master() (string, error) {
	first := qio.Set{Plain: j.Path}.Path(0)
	if !disk.Exists(j.Path) && (j.Create && j.Volumes != packing.SingleFile || job.Holder(first) != "") {
		return first, nil
	}
	return write.MasterOf(j.Path)
}

// compare is for a process that comes after the seal. It succeeds if the record has its very data.
func (j Job) compare(ctx context.Context, receipt job.Receipt, part job.Part) error {
	file, err := store.Open(j.Path, store.Options{NoVerify: true})
	if err != nil {
		return err
	}
	defer file.Close()
	n := receiptsRecord(file, receipt)
	if n < 0 {
		return fmt.Errorf("%w: its record is gone", errs.ErrChanged)
	}
	r, err := part.Resolve(file.Extents())
	if err != nil {
		return err
	}
	same, err := hasPart(ctx, file.Record(n), part.Node, r)
	switch {
	case err != nil:
		return err
	case !same:
		return errs.Invalidf("it was sealed before, as record %04d, with other data for node %d, and this was not stored: give each record a job name of its own", n, part.Node)
	case j.Warn != nil:
		j.Warn(fmt.Sprintf("the job %.80q was sealed before, as record %04d, which has this data for node %d", j.Name, n, part.Node))
	}
	return nil
}

var errDiffers = errors.New("the bytes differ")

func hasPart(ctx context.Context, stored *store.Record, node int, r *input.Record) (bool, error) {
	d := r.Description
	if stored.Kind != d.Kind || stored.Element != d.Element || stored.Size() != d.Size() {
		return false, nil
	}
	payload, err := stored.Payload(r.View)
	if err != nil {
		return false, err
	}
	err = r.Read(ctx, nil, func(data *input.Data) error {
		return compareBytes(ctx, io.NewSectionReader(payload, int64(node)*r.Size(), r.Size()), data.Node(node))
	})
	if errors.Is(err, errDiffers) {
		return false, nil
	}
	return err == nil, err
}

func compareBytes(ctx context.Context, stored *io.SectionReader, given io.Reader) error {
	const block = 1 << 20
	a, b := make([]byte, block), make([]byte, block)
	for left := stored.Size(); left > 0; left -= block {
		n := min(left, block)
		_, storedErr := io.ReadFull(stored, a[:n])
		_, givenErr := io.ReadFull(given, b[:n])
		if err := errors.Join(storedErr, givenErr, ctx.Err()); err != nil {
			return err
		}
		if !bytes.Equal(a[:n], b[:n]) {
			return errDiffers
		}
	}
	return nil
}

// receiptsRecord returns the number of a job's record, or -1.
func receiptsRecord(file *store.File, receipt job.Receipt) int {
	for n := file.NumRecords() - 1; n >= 0; n-- {
		r := file.Record(n)
		if sum, stored := r.Checksum(); stored && sum == receipt.Checksum && r.Date == receipt.Date {
			return n
		}
	}
	return -1
}

// A jobFile answers a job's questions about the records that its file has.
type jobFile struct {
	job    Job
	master string
}

func (f jobFile) open() (*store.File, error) {
	disk.Refresh(f.master)
	return store.Open(f.job.Path, store.Options{NoVerify: true})
}

func (f jobFile) Extents() (lattice.Extents, error) {
	file, err := f.open()
	if err != nil {
		return nil, explainAbsence(err)
	}
	defer file.Close()
	index, isQIO := file.Index().(*qio.File)
	if !isQIO {
		return nil, fmt.Errorf("%w: only LIME and DIME files can be changed", errs.ErrNotQIO)
	}
	return f.job.extentsIn(index)
}

func (f jobFile) Has(receipt job.Receipt) (bool, error) {
	file, err := f.open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	return receiptsRecord(file, receipt) >= 0, nil
}
