package report

import (
	"context"

	"github.com/dustin/go-humanize/english"
)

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
