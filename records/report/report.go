// Package report is how work in progress reaches its user: by notes, and by a
// count of the bytes that are done.
//
// The caller puts a [Listener] in the context, and code at any depth speaks
// through that context. So no function needs an option or a result for either.
package report

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"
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

// A Tally counts the records that a note is about, so that it is said once for all of them.
type Tally struct {
	texts  []string
	counts map[string]int
}

// Add counts one record. The text has a %s where "3 records" is to stand.
func (t *Tally) Add(text string) {
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	if t.counts[text] == 0 {
		t.texts = append(t.texts, text)
	}
	t.counts[text]++
}

// Note says each text once.
func (t *Tally) Note(ctx context.Context) {
	for _, text := range t.texts {
		Notef(ctx, text, english.Plural(t.counts[text], "record", ""))
	}
}
