package report

import "context"

// Part returns a context whose work counts for exactly so many bytes of the task that is
// under way, however much it reads. What it has not counted by then is counted by finish.
func Part(ctx context.Context, bytes int64) (_ context.Context, finish func()) {
	whole := channelOf(ctx).advance
	part := Counting(ctx, func(done int64) {
		if done = min(done, bytes); whole != nil && done > 0 {
			bytes -= done
			whole(done)
		}
	})
	all := bytes
	return part, func() { Advance(part, all) }
}
