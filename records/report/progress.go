package report

import (
	"context"
	"io"
)

// Begin starts a task of total bytes, which [Advance] counts under the returned context.
// Within another task it starts none, and its bytes count toward that one.
func Begin(ctx context.Context, title string, total int64) (_ context.Context, finish func()) {
	c := channelOf(ctx)
	if c.Begin == nil || c.advance != nil {
		return ctx, func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	advance, done := c.Begin(title, total)
	return Counting(ctx, advance), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if done != nil {
			done()
		}
	}
}

// Counting returns a context whose bytes go to advance alone. If that is nil they
// are not counted, which suits a pass that the task's total leaves out.
func Counting(ctx context.Context, advance func(bytes int64)) context.Context {
	c := channelOf(ctx)
	c.advance = advance
	if advance == nil {
		c.advance = func(int64) {}
	}
	return context.WithValue(ctx, channelKey{}, c)
}

// Advance counts bytes as done. Any goroutine may call it.
func Advance(ctx context.Context, bytes int64) {
	if c := channelOf(ctx); c.advance != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.advance(bytes)
	}
}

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

// Writer counts what passes to w, and fails once ctx is cancelled.
func Writer(ctx context.Context, w io.Writer) io.Writer { return countingWriter{ctx, w} }

type countingWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c countingWriter) Write(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	n, err := c.w.Write(p)
	Advance(c.ctx, int64(n))
	return n, err
}
