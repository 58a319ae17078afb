package store

import (
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
)

// Selection is a choice of records by number. The zero Selection is empty.
type Selection struct{ ranges []numberRange }

type numberRange struct{ first, last int }

// ParseNumber reads the number of a record, such as "3" or "0003".
func ParseNumber(text string) (int, error) {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return 0, errs.Invalidf("expected the number of a record, such as 3 or 0003, found %.40q", text)
	}
	return int(n), nil
}

// ParseSelection reads numbers and inclusive ranges, such as "3", "0003" or "0,5,50-191".
func ParseSelection(text string) (Selection, error) {
	var s Selection
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := ParseNumber(from)
		last, lastErr := ParseNumber(to)
		if firstErr != nil || lastErr != nil {
			return Selection{}, errs.Invalidf("expected records such as 3, 0003 or 0,5,50-191, found %.40q", text)
		}
		if last < first {
			return Selection{}, errs.Invalidf("the range %d-%d runs backwards: write %d-%d", first, last, last, first)
		}
		s.ranges = append(s.ranges, numberRange{first, last})
	}
	return s, nil
}

// OrAll returns s, or if that is empty all of count records.
func (s Selection) OrAll(count int) Selection {
	if s.ranges == nil {
		return Selection{[]numberRange{{0, count - 1}}}
	}
	return s
}

// Numbers returns the chosen records of a file that has count of them, in the
// order in which they were named. One that was named twice comes once. It
// fails if one does not exist.
func (s Selection) Numbers(count int) ([]int, error) {
	var numbers []int
	// skip leads from a chosen record to a later one, so that overlapping ranges cost nothing.
	skip := make([]int, count)
	for _, r := range s.ranges {
		if r.last >= count {
			return nil, errs.NoRecord(max(r.first, count), count)
		}
		for n := r.first; n <= r.last; {
			next := max(skip[n], n+1)
			if skip[n] == 0 {
				numbers = append(numbers, n)
			}
			skip[n], n = max(next, r.last+1), next
		}
	}
	return numbers, nil
}
