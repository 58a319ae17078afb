package report

import "context"

// Share returns a context in which work on total bytes counts as share bytes of the
// task that is under way. So several passes over a record can add up to its size.
// Calling finish counts what is left of the share.
func Share(ctx context.Context, share, total int64) (_ context.Context, finish func()) {
	outer := channelOf(ctx).advance
	if outer == nil || total <= 0 {
		return Counting(ctx, nil), func() { Advance(ctx, share) }
	}
	var done, counted int64 // Advance holds the lock for them
	inner := Counting(ctx, func(bytes int64) {
		done += bytes
		now := share
		if done < total {
			now = int64(float64(done) / float64(total) * float64(share))
		}
		if now > counted {
			outer(now - counted)
			counted = now
		}
	})
	return inner, func() { Advance(inner, total) }
}
