package tree

import (
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/records/report/plain"
)

const maxJournal = 20

// A journal is the latest errors or warnings, for status. Each also goes to the log, once.
type journal struct {
	log *log.Logger // may be nil

	mu    sync.Mutex
	notes []note // the oldest first
}

type note struct {
	time time.Time
	text string
}

// report notes an error that is worth telling, and returns it.
func (j *journal) report(err error) error {
	if j != nil && err != nil && !commit.IsBare(err) && !errors.Is(err, context.Canceled) {
		j.add(err.Error())
	}
	return err
}

func (j *journal) add(text string) {
	text = plain.Line(text)
	j.mu.Lock()
	defer j.mu.Unlock()
	known := slices.IndexFunc(j.notes, func(n note) bool { return n.text == text })
	if known >= 0 {
		j.notes = slices.Delete(j.notes, known, known+1)
	} else if j.log != nil {
		j.log.Print(text)
	}
	j.notes = append(j.notes[max(0, len(j.notes)+1-maxJournal):], note{time.Now(), text})
}

func (j *journal) lines() (lines []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, n := range j.notes {
		lines = append(lines, n.time.Format(time.DateTime)+" "+n.text)
	}
	return lines
}
