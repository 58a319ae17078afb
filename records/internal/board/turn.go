package board

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"
)

const (
	pulseInterval = time.Second
	longestPause  = 200 * time.Millisecond
)

// silenceLimit is how long a holder on another host may show no sign of life.
// The waiter's own clock measures it, so clocks need not agree.
var silenceLimit = 30 * time.Second

// A turnEntry says who took the turn. It also carries the board's notice forward.
type turnEntry struct {
	Holder  string  `json:"holder,omitempty"`
	Process process `json:"process,omitzero"`
	Notice  string  `json:"notice,omitempty"`
}

// A Turn is the right to be the only member at work. Its holder keeps rewriting
// a small file, its pulse, and removes that to end the turn.
type Turn struct {
	// Notice is what an earlier holder posted, if any did. It is never out of date.
	Notice string

	member    *Member
	n         int
	stopPulse func()
}

func (b Board) turns() Log[turnEntry] { return Log[turnEntry]{b, "turn"} }

func pulseFile(n int) string { return fmt.Sprint("pulse.", n) }

// Notice returns what a holder of the turn has posted, if this host can see that yet.
func (b Board) Notice() (string, error) {
	length := b.turns().Count()
	if length == 0 {
		return "", nil
	}
	last, err := b.turns().Peek(length - 1)
	return last.Notice, err
}

// TakeTurn waits until no other member has the turn, or its holder is dead.
func (m *Member) TakeTurn(ctx context.Context) (*Turn, error) {
	_, turn, err := m.wait(ctx, false)
	return turn, err
}

// AwaitNotice returns the board's notice. If there is none and nobody is at
// work on one, it returns the turn instead: the caller is to post it.
func (m *Member) AwaitNotice(ctx context.Context) (string, *Turn, error) { return m.wait(ctx, true) }

func (m *Member) wait(ctx context.Context, noticeWillDo bool) (string, *Turn, error) {
	var watch pulseWatch
	known := 0
	for pause := time.Millisecond; ; pause = min(pause*3/2, longestPause) {
		length, last, err := m.turns().Last(m, known)
		if err != nil || noticeWillDo && last.Notice != "" {
			return last.Notice, nil, err
		}
		known = length
		state, err := watch.look(m.memberPath(last.Holder, pulseFile(length-1)), last)
		if err != nil {
			return "", nil, err
		}
		if state != held {
			turn, err := m.take(ctx, length, last, state)
			if turn != nil || err != nil {
				return "", turn, err
			}
			known++
			continue
		}
		select {
		case <-ctx.Done():
			return "", nil, ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

// take returns nil if another member was quicker.
func (m *Member) take(ctx context.Context, n int, last turnEntry, state turnState) (*Turn, error) {
	if err := m.beat(n, 0); err != nil {
		return nil, err
	}
	added, err := m.turns().Add(m, n, turnEntry{m.ID, thisProcess(), last.Notice})
	if !added {
		return nil, err
	}
	turn := &Turn{Notice: last.Notice, member: m, n: n, stopPulse: m.startPulse(n)}
	if state == deserted {
		// A holder that was only slow must learn that its turn is over.
		if err := m.Expel(ctx, last.Holder); err != nil {
			turn.End()
			return nil, err
		}
	}
	return turn, nil
}

func (m *Member) beat(n, count int) error {
	return m.writeOwn(pulseFile(n), fmt.Appendf(nil, "%20d", count), false)
}

func (m *Member) startPulse(n int) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for count := 1; ; count++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pulseInterval):
				_ = m.beat(n, count) // a holder that cannot write is taken for dead, and Check then tells it so
			}
		}
	}()
	return func() { cancel(); <-stopped }
}

// Post leaves a notice for all members, and ends the turn.
func (t *Turn) Post(notice string) error {
	defer t.End()
	added, err := t.member.turns().Add(t.member, t.n+1, turnEntry{Notice: notice})
	if !added && err == nil {
		return ErrGone
	}
	return err
}

// End gives up the turn. It may be called again, and after the board is gone.
func (t *Turn) End() {
	t.stopPulse()
	BeforeChange()
	os.Remove(t.member.own(pulseFile(t.n))) // if this fails, the silence ends the turn
}

type turnState uint8

const (
	free turnState = iota
	held
	deserted
)

// A pulseWatch remembers when a pulse was last seen to change.
type pulseWatch struct {
	seen  string
	since time.Time
}

func (w *pulseWatch) look(path string, last turnEntry) (turnState, error) {
	if last.Holder == "" {
		return free, nil
	}
	count, err := os.ReadFile(path)
	switch {
	case errors.Is(orGone(err), ErrGone):
		return free, nil
	case err != nil:
		return held, err
	case last.Process.fate() == dead:
		return deserted, nil
	case w.seen != path+string(count):
		w.seen, w.since = path+string(count), time.Now()
	case time.Since(w.since) > silenceLimit:
		return deserted, last.Process.checkGone()
	}
	return held, nil
}
