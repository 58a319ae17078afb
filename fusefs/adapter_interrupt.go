package fusefs

import (
	"context"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

// pollInterval is how soon a read that waits for a verdict learns that it should stop.
const pollInterval = 50 * time.Millisecond

// untilStopped returns a context that ends when the program behind a request is being stopped.
//
// The request's own context will not do. The kernel cancels it for any signal,
// such as a profiler's, and never if it is reading into the page cache. So this
// looks at the signals that wait for the caller.
func untilStopped(request context.Context, isCached bool) (_ context.Context, stop func()) {
	caller, signalled := host.Caller(callerOf(request).Thread), request.Done()
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(pollInterval, func() {
		defer cancel()
		for !isStopping(caller, isCached, signalled) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pollInterval):
			}
		}
	})
	return ctx, func() { timer.Stop(); cancel() }
}

func isStopping(caller host.Caller, isCached bool, signalled <-chan struct{}) bool {
	switch caller.Fate() {
	case host.Killed:
		return true
	case host.AskedToStop:
		// A page fault cannot be interrupted: its failure would be SIGBUS.
		return !isCached || caller.IsReading()
	case host.Unknown:
		select {
		case <-signalled:
			return true
		default:
			// If it has gone, only the kernel's reading ahead is left. Another reader of those pages asks again.
			return caller.IsGone()
		}
	default:
		return false
	}
}
