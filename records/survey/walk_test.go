package survey

import (
	"reflect"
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
	entries := []Entry{{Path: "run1/conf.90"}}
	for _, path := range strings.Fields("run1/conf.100 run2/conf.5 run1/conf.90.log logs/conf.90 run1/conf. run1/conf.7.vol0001 run1/vol0001/conf.8") {
		entries = append(entries, Entry{Path: path, Skipped: true})
	}
	markRuined(entries)
	ruined := slices.DeleteFunc(entries, func(e Entry) bool { return e.Err == nil })
	if len(ruined) != 4 || ruined[0].Path != "run1/conf.100" || ruined[1].Path != "run2/conf.5" {
		t.Errorf("%v", ruined)
	}
}

func TestPlacesInChains(t *testing.T) {
	got, err := PlacesInChains(strings.Fields("r1/l24.0090.v2 r1/l24.100.v2 r2/l24.110.v2 b6/conf7.ildg"))
	want := []ChainPlace{{"r1/l24.*.v2", 90}, {"r1/l24.*.v2", 100}, {"r2/l24.*.v2", 110}, {"b6/conf*.ildg", 7}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v, %v", got, err)
	}
	if _, err := PlacesInChains([]string{"conf.1", "cold"}); err == nil {
		t.Error("a name with no number has a place")
	}
}
