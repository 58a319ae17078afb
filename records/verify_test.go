package records

import (
	"slices"
	"testing"
)

func TestVerifyCountsASetOnceForAllItsVolumes(t *testing.T) {
	first, second := tempPath(t), tempPath(t)
	handMadeSet(t, first, 4, 4, []int64{0, 3}, []int64{1, 2})
	handMadeSet(t, second, 4, 4, []int64{0, 1}, []int64{2, 3})
	paths := []string{first + ".vol0000", first + ".vol0001", second + ".vol0000", second + ".vol0001"}
	bars := 0
	options := VerifyOptions{Progress: func(string, int64) (func(int64), func()) { bars++; return func(int64) {}, func() {} }}
	var named []string
	summary, err := Verify(t.Context(), paths, options, func(f Finding) error { named = append(named, f.File); return nil })
	if err != nil || bars != 1 || summary.Verified != 2 || !slices.Equal(named, []string{paths[0], paths[2]}) {
		t.Errorf("%d bars, %+v, findings for %q, %v", bars, summary, named, err)
	}
}
