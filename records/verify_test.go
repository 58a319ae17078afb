package records

import (
	"slices"
	"testing"
)

func TestVerifyReadsASetOnceForAllItsVolumes(t *testing.T) {
	first, second := tempPath(t), tempPath(t)
	handMadeSet(t, first, 4, 4, []int64{0, 3}, []int64{1, 2})
	handMadeSet(t, second, 4, 4, []int64{0, 1}, []int64{2, 3})
	paths := []string{first + ".vol0000", first + ".vol0001", second + ".vol0000", second + ".vol0001"}
	passes := 0
	options := VerifyOptions{Progress: func(string, int64) (func(int64), func()) { passes++; return func(int64) {}, func() {} }}
	var named []string
	summary, err := Verify(t.Context(), paths, options, func(f Finding) error { named = append(named, f.File); return nil })
	if err != nil || passes != 2 || summary.Verified != 4 || !slices.Equal(named, paths) {
		t.Errorf("%d passes, %+v, findings for %q, %v", passes, summary, named, err)
	}
}
