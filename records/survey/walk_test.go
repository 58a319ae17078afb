package survey

import (
	"slices"
	"strings"
	"testing"
)

func TestNaturalOrder(t *testing.T) {
	names := strings.Fields("a a.1 a01 a1 a1b a2 a10 a99999999999999999999 a100000000000000000000 ab b2.90 b2.100 b10.1")
	for i, a := range names {
		for j, b := range names {
			if got := compareNaturally(a, b); got < 0 != (i < j) || got == 0 != (i == j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}

func TestRuinedFilesAreKnownByTheirNames(t *testing.T) {
	entries := []Item{{Entry: Entry{Path: "run1/conf.90"}}}
	for _, path := range strings.Fields("run1/conf.100 run2/conf.5 run1/conf.90.log logs/conf.90 run1/conf. run1/conf.7.vol0001 run1/vol0001/conf.8") {
		entries = append(entries, Item{Entry: Entry{Path: path, Skipped: true}})
	}
	markRuined(len(entries), func(i int) *Item { return &entries[i] })
	ruined := slices.DeleteFunc(entries, func(e Item) bool { return e.Err == nil })
	if len(ruined) != 4 || ruined[0].Path != "run1/conf.100" || ruined[1].Path != "run2/conf.5" {
		t.Errorf("%v", ruined)
	}
}
