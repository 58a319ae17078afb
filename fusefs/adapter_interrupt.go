package fusefs

import (
	"context"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/host"
)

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
