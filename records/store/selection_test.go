package store

import (
	"errors"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/records/errs"
)

func chosen(text string, count int) ([]int, error) {
	s, err := ParseSelection(text)
	if err != nil {
		return nil, err
	}
	return s.Numbers(count)
}

func TestSelections(t *testing.T) {
	for text, want := range map[string][]int{
		"3": {3}, "0003": {3}, "0010": {10}, "0,5,9-11": {0, 5, 9, 10, 11}, "5 , 0001 - 2": {5, 1, 2}, "2-3,0-5,3,1-6": {2, 3, 0, 1, 4, 5, 6},
	} {
		if got, err := chosen(text, 12); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", ",", "1,", "-1", "1-", "3-1", "1-2-3", "+1", "0x1", "1 2", "12", "0-99999999999999999999", "0-2000000000"} {
		if got, err := chosen(text, 12); !errors.Is(err, errs.ErrInvalid) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if none, err := (Selection{}).Numbers(3); err != nil || len(none) > 0 {
		t.Errorf("the zero Selection gives %v, %v", none, err)
	}
	if all, err := (Selection{}).OrAll(3).Numbers(3); err != nil || !slices.Equal(all, []int{0, 1, 2}) {
		t.Errorf("OrAll gives %v, %v", all, err)
	}
}

func FuzzSelection(f *testing.F) {
	f.Add("0,5,50-191,7-60")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSelection(text)
		got, rangeErr := s.Numbers(200)
		if err != nil || rangeErr != nil {
			return
		}
		var want []int
		for _, r := range s.ranges {
			for n := r.first; n <= r.last; n++ {
				if !slices.Contains(want, n) {
					want = append(want, n)
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	})
}
