package field

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// A TimeRange is the time slices from From up to, but not including, To.
// A To of 0 is the lattice's end, so the zero TimeRange is all of them.
type TimeRange struct{ From, To int }

// ParseTimeRange reads "2:5", "2:" or ":5".
func ParseTimeRange(text string) (TimeRange, error) {
	from, to, found := strings.Cut(text, ":")
	number := func(text string) int {
		if text = strings.TrimSpace(text); text == "" {
			return 0
		}
		n, err := strconv.Atoi(text)
		found = found && err == nil
		return n
	}
	r := TimeRange{number(from), number(to)}
	if !found || r.check() != nil || r.To == 0 && strings.TrimSpace(to) != "" {
		return TimeRange{}, errs.Invalidf("expected A:B with 0 <= A < B, for the time slices from A up to but not including B, found %.40q", text)
	}
	return r, nil
}

// String returns the form "2:5" or "2:", and "" for all slices.
func (r TimeRange) String() string {
	switch {
	case r == TimeRange{}:
		return ""
	case r.To == 0:
		return fmt.Sprintf("%d:", r.From)
	default:
		return fmt.Sprintf("%d:%d", r.From, r.To)
	}
}

func (r TimeRange) check() error {
	if r.From < 0 || r.To != 0 && r.To <= r.From {
		return errs.Invalidf("the time slices %s are none: expected A:B with 0 <= A < B", r)
	}
	return nil
}

// CheckForWriting refuses a view that can only be read.
func (v View) CheckForWriting() error {
	if v.Time != (TimeRange{}) {
		return errs.Invalidf("a view of the time slices %s can only be read, since a record is always written whole", v.Time)
	}
	return nil
}

// timeStep makes a lattice of its own of some time slices: the first is its
// t = 0, also for the parity of a site. Time is the last dimension. It cannot be taken back.
func timeStep(d Description, view View) (*step, error) {
	if view.Time == (TimeRange{}) || !HasSites(d) {
		return nil, nil
	}
	t := len(d.Extents) - 1
	from, to, stored := view.Time.From, view.Time.To, BoxOf(d)
	if to == 0 {
		to = d.Extents[t]
	}
	first, last := max(from, stored.Lower[t]), min(to-1, stored.Upper[t])
	switch {
	case from >= to || to > d.Extents[t]:
		return nil, fmt.Errorf("the lattice %s has the time slices 0:%d, so it lacks some of %s", d.Extents, d.Extents[t], view.Time)
	case first > last:
		return nil, fmt.Errorf("it holds only the time slices %d:%d, and none of %s", stored.Lower[t], stored.Upper[t]+1, view.Time)
	case to-from == d.Extents[t]:
		return nil, nil
	}
	shown := d
	shown.Extents = append(slices.Clone(d.Extents[:t]), to-from)
	if d.Kind != Field {
		shown.Box = lattice.Box{Lower: append(slices.Clone(stored.Lower[:t]), first-from), Upper: append(slices.Clone(stored.Upper[:t]), last-from)}
	}
	skipped := int64(first-stored.Lower[t]) * stored.Extents()[:t].Volume()
	return &step{shown: shown, changesNumbers: true, show: func(s Source) Source {
		s.Storage = lattice.Shifted{Storage: s.Storage, Sites: skipped}
		return s
	}}, nil
}
