package fusefs

import (
	"context"
	"sync"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

// pollInterval is how soon a read that waits for a verdict learns that it should stop.
const pollInterval = 50 * time.Millisecond

// A vigil is a context that ends when the program behind a request is being stopped.
//
// The request's own context will not do. The kernel cancels it for any signal,
// such as a profiler's, and never if it is reading into the page cache. So a
// vigil looks at the signals that wait for the caller. Few reads ever wait, so
// it starts only when somebody asks for Done.
type vigil struct {
	context.Context
	cancel    func()
	start     sync.Once
	caller    host.Caller
	isCached  bool
	signalled <-chan struct{}
}

// newVigil returns a vigil, which must be cancelled.
func newVigil(request context.Context, isCached bool) *vigil {
	ctx, cancel := context.WithCancel(context.Background())
	return &vigil{Context: ctx, cancel: cancel, caller: host.Caller(callerOf(request).Thread), isCached: isCached, signalled: request.Done()}
}

func (v *vigil) Done() <-chan struct{} {
	v.start.Do(func() { go v.watch() })
	return v.Context.Done()
}

func (v *vigil) watch() {
	defer v.cancel()
	for {
		select {
		case <-v.Context.Done():
			return
		case <-time.After(pollInterval):
		}
		if v.isStopping() {
			return
		}
	}
}

func (v *vigil) isStopping() bool {
	switch v.caller.Fate() {
	case host.Killed:
		return true
	case host.AskedToStop:
		// A page fault cannot be interrupted: its failure would be SIGBUS.
		return !v.isCached || v.caller.IsReading()
	case host.Unknown:
		select {
		case <-v.signalled:
			return true
		default:
			// If it has gone, only the kernel's reading ahead is left. Another reader of those pages asks again.
			return v.caller.IsGone()
		}
	default:
		return false
	}
}
