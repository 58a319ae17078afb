package main

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestCompareAlternatesAndTakesMedians(t *testing.T) {
	var order string
	from := func(name string, figures ...float64) trial {
		return func() float64 {
			figure := figures[0]
			order, figures = order+name, figures[1:]
			return figure
		}
	}
	b := &bench{scale: scale{rounds: 3, patience: time.Hour}}
	cells := b.speeds(4e9, from("a", 9, 1, 2), "dd", from("b", 1, 0.1, 5))()
	if want := []string{"2.00 GB/s", "dd, 4.00 GB/s", "0.50"}; !slices.Equal(cells, want) || order != "ababab" {
		t.Errorf("expected %q from ababab, found %q from %s", want, cells, order)
	}
}

func TestAFailedCaseTidiesUpAndGivesItsCause(t *testing.T) {
	cause, tidied := errors.New("no space"), false
	_, err := attempt(func() []string {
		defer func() { tidied = true }()
		check(cause)
		return nil
	})
	if !errors.Is(err, cause) || !tidied {
		t.Errorf("expected %q after tidying up, found %v, %t", cause, err, tidied)
	}
}
