package adapter

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/qiofs/qiofs/fusefs/internal/ensemble"
	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/records/errs"
)

func (n *inode) Open(ctx context.Context, flags uint32) (fs.FileHandle, uint32, syscall.Errno) {
	if flags&(syscall.O_ACCMODE|syscall.O_TRUNC) == uint32(os.O_RDONLY) {
		return n.openToRead(ctx, n.mount.options.Direct || flags&openDirect != 0)
	}
	f, isMutable := n.node.(tree.MutableRegular)
	if !isMutable {
		return nil, 0, syscall.EACCES
	}
	h, err := f.OpenToWrite(int(flags), processOf(ctx))
	return &openFile{reader: h}, fuse.FOPEN_DIRECT_IO, errnoOf(err)
}

func (n *inode) openToRead(ctx context.Context, direct bool) (fs.FileHandle, uint32, syscall.Errno) {
	r, err := n.node.(tree.Regular).Open()
	isLastChance := n.mount.retries.note(callerOf(ctx).Thread, errors.Is(err, syscall.ESTALE))
	if changing, isFollowed := n.node.(*ensemble.File); isFollowed && isLastChance {
		r, err = changing.OpenLatest()
		direct = true
	}
	if err != nil {
		return nil, 0, errnoOf(err)
	}
	if err := awaitVerdict(ctx, r); err != nil {
		r.Close()
		return nil, 0, errnoOf(err)
	}
	// Text may be made anew at each open, so the size that the kernel knows may be another's.
	if direct || !r.Cacheable() {
		return &openFile{reader: r}, fuse.FOPEN_DIRECT_IO, 0
	}
	return &openFile{reader: r, cached: true}, fuse.FOPEN_KEEP_CACHE, 0
}

// awaitVerdict fails for a payload that is damaged, or if the caller is stopped meanwhile.
func awaitVerdict(request context.Context, r tree.Reader) error {
	data, isPayload := r.(tree.Committed)
	if !isPayload {
		return nil
	}
	ctx, cancel := whileWanted(request)
	defer cancel()
	err := data.Await(ctx)
	if errors.Is(err, errs.ErrInvalid) { // the fault is in the numbers, not in the request
		return syscall.EIO
	}
	return err
}

// retries knows which threads are opening a file for the second time. After
// ESTALE Linux looks the name up and tries again, but only once.
type retries struct {
	mu      sync.Mutex
	threads map[int]struct{}
}

// note is told of each open, and reports whether it is stale for the second time.
func (r *retries) note(thread int, isStale bool) (again bool) {
	const maxThreads = 1024 // a thread stays here if the name is gone, so that no second open comes
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, isRetry := r.threads[thread]; isRetry || !isStale {
		delete(r.threads, thread)
		return isStale
	}
	if r.threads == nil || len(r.threads) > maxThreads {
		r.threads = map[int]struct{}{}
	}
	r.threads[thread] = struct{}{}
	return false
}

// pollInterval is how soon a request that waits for a verdict learns that it should stop.
const pollInterval = 50 * time.Millisecond

// whileWanted returns a context that ends when the program behind a request is being stopped.
//
// The request's own context will not do: the kernel cancels it for any signal,
// such as a profiler's. So from then on the caller's pending signals are watched.
func whileWanted(request context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	caller, signalled := host.Caller(callerOf(request).Thread), request.Done()
	go func() {
		defer cancel()
		select {
		case <-signalled:
		case <-ctx.Done():
		}
		for ctx.Err() == nil && caller.Fate() == host.Undisturbed {
			time.Sleep(pollInterval)
		}
	}()
	return ctx, cancel
}
