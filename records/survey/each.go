package survey

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

// A Share is the part of a walk's files that one of several processes works on.
// They deal the files out in turn, so all must see the same ones. The zero Share is all of them.
type Share struct{ Node, Nodes int }

// IsPart reports whether other processes have the rest.
func (s Share) IsPart() bool { return s.Nodes > 1 }

// Each calls work for every lattice file that the paths mean, and for every item that
// has an error. Small files are worked on side by side, and a large one alone, since it
// can use all cores itself. All the work counts toward one task of package report.
//
// Each file's notes are told, and hand is called with its result, in the order of [Walk]. Only work can open an item.
// Each returns the files that are no lattice files. It fails only if hand does, or if ctx is cancelled. What was done by then is handed on first.
func Each[T any](ctx context.Context, paths []string, read store.Options, share Share, work func(context.Context, Item) T, hand func(Item, T) error) (skipped []string, err error) {
	w := walker[T]{read: read, share: share, work: func(ctx context.Context, item Item) (result T) {
		if item.isShown() {
			result = work(ctx, item)
		}
		return result
	}}
	err = w.run(ctx, paths, func(t *task[T]) error {
		switch {
		case t.isMine && t.Skipped && t.kind == present:
			skipped = append(skipped, t.Path)
			return nil
		case !t.isMine || !t.isShown():
			return nil
		case t.ruinedLate:
			t.result = work(ctx, t.Item)
		}
		return hand(t.Item, t.result)
	})
	return skipped, err
}

// A task is the work on one item.
type task[T any] struct {
	Item
	isMine bool
	// ruinedLate marks a member that work saw as skipped, before the rest of its archive was known.
	ruinedLate bool

	done        chan struct{} // closed once the fields below are set
	result      T
	notes       []string
	interrupted bool
}

// A walker starts the tasks of one walk. Only the goroutine that does so uses it.
type walker[T any] struct {
	read  store.Options
	share Share
	work  func(context.Context, Item) T
	// wantsDocuments says that work looks for the QCDml document beside a file.
	wantsDocuments bool

	cores  *semaphore.Weighted
	owners map[string]int
	dealt  map[bool]int // how many items, by whether they are shown
}

// smallFile is the size up to which one file keeps only one core busy.
const smallFile = 16 << 20

// run hands on every task, also those of other processes and those that are not shown.
func (w *walker[T]) run(parent context.Context, paths []string, hand func(*task[T]) error) error {
	w.cores, w.owners, w.dealt = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), map[string]int{}, map[bool]int{}
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	roots := finder{archive.New(report.Counting(ctx, nil)), w.read}.plan(paths)
	ctx, finish := report.Begin(ctx, titleOf(paths), w.total(roots))
	defer finish()

	tasks := make(chan *task[T], 256)
	go func() {
		defer close(tasks)
		for _, r := range roots {
			w.startRoot(ctx, r, func(t *task[T]) { tasks <- t })
		}
	}()
	var failure error
	for t := range tasks {
		if <-t.done; t.interrupted || failure != nil {
			continue
		}
		report.Note(ctx, t.notes...)
		if failure = hand(t); failure != nil {
			cancel(failure)
		}
	}
	return cmp.Or(failure, parent.Err())
}

func titleOf(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprint(len(paths), " paths")
}

// total returns the bytes that this process will read. It deals the items out, as only its own count.
func (w *walker[T]) total(roots []root) (bytes int64) {
	for _, r := range roots {
		for _, item := range r.items {
			if item.kind == streamedArchive || w.owns(item) {
				bytes += item.weight()
			}
		}
	}
	return bytes
}

// weight is what an item adds to the progress.
func (item Item) weight() int64 {
	if item.Skipped {
		return 0
	}
	return item.size
}

func (w *walker[T]) owns(item Item) bool {
	if !w.share.IsPart() {
		return true
	}
	if _, isDealt := w.owners[item.Path]; !isDealt {
		w.owners[item.Path] = w.dealt[item.isShown()] % w.share.Nodes
		w.dealt[item.isShown()]++
	}
	return w.owners[item.Path] == w.share.Node
}

// startRoot starts the items under one of the walk's paths. A directory with no lattice file is an error.
func (w *walker[T]) startRoot(ctx context.Context, r root, emit func(*task[T])) {
	shown := false
	w.startAll(ctx, r.items, func(t *task[T]) { shown = shown || t.isShown(); emit(t) })
	if !shown && ctx.Err() == nil {
		err := fmt.Errorf("%s: there are no QIO files under it, nor lattice files of any other format", r.path)
		emit(w.start(ctx, Item{Entry: Entry{Path: r.path, Err: err}, Root: r.path, kind: absent}))
	}
}

func (w *walker[T]) startAll(ctx context.Context, items []Item, emit func(*task[T])) {
	for _, item := range items {
		switch {
		case ctx.Err() != nil:
		case item.kind == streamedArchive:
			w.stream(ctx, item, emit)
		default:
			emit(w.start(ctx, item))
		}
	}
}

// start returns as soon as the work has its cores.
func (w *walker[T]) start(ctx context.Context, item Item) *task[T] {
	t := &task[T]{Item: item, isMine: w.owns(item), done: make(chan struct{})}
	t.names = archive.Names{} // they hold a member's bytes, which must not last as long as its result
	cores := int64(1)
	if item.size > smallFile || item.spooled {
		cores = int64(runtime.GOMAXPROCS(0))
	}
	if !t.isMine || w.cores.Acquire(ctx, cores) != nil {
		t.interrupted = t.isMine
		close(t.done)
		return t
	}
	go func() {
		defer close(t.done)
		defer w.cores.Release(cores)
		counted, finish := report.Share(ctx, item.weight(), item.weight())
		defer finish()
		collected, notes := report.Collect(counted)
		t.result = w.work(collected, item)
		t.notes, t.interrupted = notes(), ctx.Err() != nil
	}()
	return t
}
