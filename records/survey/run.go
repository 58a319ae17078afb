package survey

import (
	"context"
	"slices"
	"sync"

	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// A Task is what [Run] does with each file.
type Task int

// The tasks.
const (
	List          Task = iota // read only the metadata
	Verify                    // test each record's checksum, and the QCDml document beside the file
	VerifyPhysics             // also measure: a wrong claim and a number that is not finite are damage
	Measure                   // measure, and only note a wrong claim
)

func (t Task) verifies() bool { return t == Verify || t == VerifyPhysics }

// Options say what to do with the files of a walk.
type Options struct {
	Task Task
	// Read opens each file. Only Measure heeds its NoVerify.
	Read store.Options
	// PerSlice keeps the norms of the time slices.
	PerSlice bool
	Share    Share
	// Hash takes the SHA-256 of all files under the walk's one path, for [Tally.Manifest].
	Hash bool
	// Against, if not nil, is what those files should be. One that is missing or has changed is damaged.
	Against *Manifest
	// Ignored files, such as the manifest itself, are not hashed.
	Ignored []string
}

// examined is all that the work on an item gives.
type examined struct {
	Result
	sums []fileSum
}

// Run does a task on files, and on all lattice files under directories and archives. It hands
// on each Result in the order of [Walk]. At the end it notes what is odd in the files as a whole.
//
// It fails only if ctx is cancelled or hand fails: whether the files are sound is for [Tally.Err] to say.
func Run(ctx context.Context, paths []string, options Options, hand func(Result) error) (*Tally, error) {
	options.Read.NoVerify = options.Read.NoVerify && options.Task == Measure
	if options.Task == Measure { // a shell gives conf.* in the order of text
		paths = slices.SortedFunc(slices.Values(paths), compareNaturally)
	}
	tally, hasher := newTally(options), newHasher(options)
	w := walker[examined]{read: options.Read, share: options.Share, wantsDocuments: options.Task.verifies()}
	w.work = func(ctx context.Context, item Item) (e examined) {
		// Side by side, the two readers of a file share its pages, and the disk is read once.
		var hashing sync.WaitGroup
		hashing.Go(func() { e.sums = hasher.sums(ctx, item) })
		if item.isShown() {
			e.Result = options.examine(ctx, item)
		}
		hashing.Wait()
		return e
	}
	count := func(r Result) error {
		tally.add(r)
		return hand(r)
	}
	err := w.run(ctx, paths, func(t *task[examined]) error {
		if hasher.meet(t.Item); !t.isMine {
			tally.addOthers(t.Item)
			return nil
		}
		if t.ruinedLate {
			t.result.Result = options.examine(ctx, t.Item)
		}
		r, faults := t.result.Result, hasher.compare(t.result.sums)
		if !t.isShown() && len(faults) == 0 {
			tally.skip(ctx, t.Item)
			return nil
		} else if !t.isShown() {
			r = newResult(t.Path)
		}
		for _, fault := range faults {
			r.fail(fault)
		}
		r.Notes = t.notes
		return count(r)
	})
	if err == nil && options.Share.Node == 0 {
		err = hasher.reportMissing(ctx, paths, count)
	}
	tally.Manifest, tally.New = hasher.manifest(), hasher.unlisted
	if tally.number(); err == nil {
		report.Note(ctx, tally.oddities()...)
	}
	return tally, err
}
