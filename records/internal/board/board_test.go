package board

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

func join(t *testing.T, b Board) *Member {
	t.Helper()
	m, err := b.Join()
	must(t, err)
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryAppendGetsItsOwnNumber(t *testing.T) {
	t.Run("with hard links", appendAtOnce)
	link = func(string, string) error { return syscall.EPERM }
	defer func() { link = os.Link }()
	t.Run("without", appendAtOnce)
}

func appendAtOnce(t *testing.T) {
	log := Log[int]{Board(t.TempDir()), "log"}
	numbers := make([]int, 21)
	var all sync.WaitGroup
	for i := range numbers {
		m := join(t, log.Board)
		all.Go(func() {
			var err error
			if numbers[i], err = log.Append(m, i); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for i, n := range numbers {
		if entry, err := log.Peek(n); entry != i || err != nil {
			t.Errorf("entry %d: expected %d, found %d, %v", n, i, entry, err)
		}
	}
	for known := range len(numbers) + 1 {
		if length := log.Len(known); length != len(numbers) {
			t.Errorf("from %d: expected the length %d, found %d", known, len(numbers), length)
		}
	}
	if added, err := log.Add(join(t, log.Board), 3, -1); added || err != nil {
		t.Errorf("an entry was replaced: %v", err)
	}
}

func TestAMemberThatLostItsPlaceAddsNothing(t *testing.T) {
	for name, lose := range map[string]func(m *Member){
		"expelled": func(m *Member) { must(t, join(t, m.Board).Expel(t.Context(), m.ID)) },
		"a new board of the same name": func(m *Member) {
			must(t, os.RemoveAll(string(m.Board)))
			must(t, os.Mkdir(string(m.Board), 0o777))
		},
	} {
		log := Log[int]{Board(t.TempDir()), "log"}
		m := join(t, log.Board)
		must(t, m.Check())
		lose(m)
		_, appendErr := log.Append(m, 1)
		_, turnErr := m.TakeTurn(t.Context())
		for _, err := range []error{m.Check(), appendErr, turnErr, m.Guard(func() error { return nil })} {
			if !errors.Is(err, ErrGone) || log.Len(0) != 0 {
				t.Errorf("%s: expected ErrGone and no entry, found %v", name, err)
			}
		}
	}
}

func TestOneMemberPostsTheNoticeForAll(t *testing.T) {
	b := Board(t.TempDir())
	notices := make([]string, 16)
	var all sync.WaitGroup
	for i := range notices {
		m := join(t, b)
		all.Go(func() {
			notice, turn, err := m.AwaitNotice(t.Context())
			if turn != nil {
				notice, err = m.ID, turn.Post(m.ID)
			}
			if notices[i] = notice; err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	turn, err := join(t, b).TakeTurn(t.Context())
	must(t, err)
	defer turn.End()
	seen, err := b.Notice()
	must(t, err)
	if different := slices.Compact(append(notices, seen, turn.Notice)); len(different) != 1 || seen == "" {
		t.Errorf("expected one notice, found %q", different)
	}
}

func TestTheTurnWaitsForALiveHolder(t *testing.T) {
	b := Board(t.TempDir())
	holder, waiter := join(t, b), join(t, b)
	turn, err := holder.TakeTurn(t.Context())
	must(t, err)
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := waiter.TakeTurn(ended); !errors.Is(err, context.Canceled) {
		t.Fatalf("expected to wait, found %v", err)
	}
	turn.End()
	turn, err = waiter.TakeTurn(ended)
	must(t, err)
	turn.End()
	must(t, holder.Check())
}

func TestTheTurnPassesOnFromADeadHolder(t *testing.T) {
	child := exec.Command("true")
	must(t, child.Run())
	defer func(limit time.Duration) { silenceLimit = limit }(silenceLimit)
	for name, c := range map[string]struct {
		holder process
		limit  time.Duration
	}{
		"of this host":    {process{Host: thisProcess().Host, PID: child.Process.Pid}, time.Hour},
		"of another host": {process{Host: "elsewhere", PID: os.Getpid()}, 10 * time.Millisecond},
	} {
		if c.holder.Host == "" {
			continue // this system does not say which processes are its own
		}
		b := Board(t.TempDir())
		silent := join(t, b)
		must(t, silent.beat(0, 0))
		_, err := b.turns().Add(silent, 0, turnEntry{Holder: silent.ID, Process: c.holder})
		must(t, err)
		silenceLimit = c.limit
		turn, err := join(t, b).TakeTurn(t.Context())
		must(t, err)
		turn.End()
		if err := silent.Check(); !errors.Is(err, ErrGone) {
			t.Errorf("a holder %s kept its place: %v", name, err)
		}
	}
}

func TestExpelWaitsForAWriteInProgress(t *testing.T) {
	defer func(limit time.Duration) { silenceLimit = limit }(silenceLimit)
	silenceLimit = 10 * time.Millisecond
	b := Board(t.TempDir())
	writer, other := join(t, b), join(t, b)
	must(t, writer.Guard(func() error {
		if thisProcess().Host != "" && other.Expel(t.Context(), writer.ID) == nil {
			t.Error("a member that is known to live was given up in the middle of a write")
		}
		return nil
	}))
	must(t, other.Expel(t.Context(), writer.ID))
	if err := writer.Guard(func() error { panic("it wrote") }); !errors.Is(err, ErrGone) {
		t.Errorf("expected ErrGone, found %v", err)
	}
}
