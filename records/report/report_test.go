package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestTheInnermostListenerHearsANote(t *testing.T) {
	Note(t.Context(), "nobody hears this")
	outer, outerNotes := Collect(t.Context())
	inner, innerNotes := Collect(outer)
	Notef(inner, "%d", 1)
	Note(To(outer, Listener{}), "2", "3")
	if !slices.Equal(innerNotes(), []string{"1"}) || !slices.Equal(outerNotes(), []string{"2", "3"}) {
		t.Errorf("the inner heard %q and the outer %q", innerNotes(), outerNotes())
	}
}

func TestATaskWithinAnotherCountsTowardIt(t *testing.T) {
	var heard []string
	ctx := To(t.Context(), Listener{Begin: func(title string, total int64) (func(int64), func()) {
		heard = append(heard, fmt.Sprint(title, total))
		return func(bytes int64) { heard = append(heard, fmt.Sprint(bytes)) }, func() { heard = append(heard, "done") }
	}})
	all, finishAll := Begin(ctx, "all", 9)
	one, finishOne := Begin(all, "one", 4)
	Advance(one, 4)
	Advance(Counting(one, nil), 100)
	finishOne()
	if _, err := Writer(all, new(bytes.Buffer)).Write([]byte("12345")); err != nil {
		t.Fatal(err)
	}
	finishAll()
	if want := []string{"all9", "4", "5", "done"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestAWriterStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	if _, err := Writer(ctx, &out).Write([]byte("x")); !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("wrote %q with the error %v", &out, err)
	}
}
