// Package report is how work in progress reaches its user: by notes, and by a
// count of the bytes that are done.
//
// The caller puts a [Listener] in the context, and code at any depth speaks
// through that context. So no function needs an option or a result for either.
package report

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
)

// A Listener hears from work that runs under its context. It is called by one
// goroutine at a time. Where a field is nil, an outer Listener hears instead.
type Listener struct {
	// Note gets what the user should know, though it is no error.
	Note func(text string)
	// Begin is told of a task that will take so many bytes. Either result may be nil.
	Begin func(title string, total int64) (advance func(bytes int64), finish func())
}

// A channel is what a context holds.
type channel struct {
	Listener
	advance func(bytes int64) // of the task that is under way, if there is one
	mu      *sync.Mutex
}

type channelKey struct{}

func channelOf(ctx context.Context) channel {
	if c, found := ctx.Value(channelKey{}).(channel); found {
		return c
	}
	return channel{mu: new(sync.Mutex)}
}

// To returns a context whose work reports to a listener.
func To(ctx context.Context, l Listener) context.Context {
	c := channelOf(ctx)
	if l.Note != nil {
		c.Note = l.Note
	}
	if l.Begin != nil {
		c.Begin, c.advance = l.Begin, nil
	}
	return context.WithValue(ctx, channelKey{}, c)
}

// Collect returns a context whose notes are kept, and a function that gives them.
func Collect(ctx context.Context) (context.Context, func() []string) {
	var notes []string
	ctx = To(ctx, Listener{Note: func(text string) { notes = append(notes, text) }})
	mu := channelOf(ctx).mu
	return ctx, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(notes)
	}
}

// Note tells the user each of the texts.
func Note(ctx context.Context, texts ...string) {
	c := channelOf(ctx)
	if c.Note == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range texts {
		c.Note(text)
	}
}

// Notef is Note for a text that is formatted as by fmt.Sprintf.
func Notef(ctx context.Context, format string, args ...any) { Note(ctx, fmt.Sprintf(format, args...)) }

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
