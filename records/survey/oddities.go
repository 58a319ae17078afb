package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/records/chain"
)

// oddities are what no one file shows. None is an error.
func (t *Tally) oddities() []string {
	all := t.configurations
	if t.share.IsPart() { // what is missing or unusual shows only in the whole
		return slices.Concat(disagreements(all), duplicates(all))
	}
	return slices.Concat(disagreements(all), gaps(all), oddExtents(all), duplicates(all))
}

func disagreements(all []configuration) (notes []string) {
	var defaulted []string
	for _, c := range all {
		switch {
		case c.stated == nil || c.Named == nil || *c.stated == *c.Named:
		case *c.Number == *c.stated:
			notes = append(notes, fmt.Sprintf("%s: its header disagrees with its name: the header says configuration %d, and the name %d", c.path, *c.stated, *c.Named))
		default:
			defaulted = append(defaulted, c.path)
		}
	}
	if len(defaulted) > 0 {
		notes = append(notes, Few(defaulted)+": the header disagrees with the name: it says configuration 1, as many writers do by default, so the name's number is used")
	}
	return notes
}

// Few names only the first of many paths, since a directory may hold thousands.
func Few(paths []string) string {
	const named = 5
	text := strings.Join(paths[:min(named, len(paths))], ", ")
	if len(paths) > named {
		text += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return text
}

func chainOf(c configuration) string {
	if c.Number == nil {
		return ""
	}
	return c.Chain
}

func gaps(all []configuration) (notes []string) {
	for _, run := range groupBy(all, chainOf) {
		var numbers []int64
		for _, c := range run {
			numbers = append(numbers, *c.Number)
		}
		slices.Sort(numbers)
		numbers = slices.Compact(numbers)
		step := chain.UsualStep(numbers)
		var missing []string
		for i := 1; i < len(numbers); i++ {
			if gap := spellGap(numbers[i-1], numbers[i], step); gap != "" {
				missing = append(missing, gap)
			}
		}
		if len(missing) > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s in the configuration numbers, which go in steps of %d: missing %s",
				run[0].Chain, english.Plural(len(missing), "gap", ""), step, strings.Join(missing, ", ")))
		}
	}
	return notes
}

func spellGap(before, after, step int64) string {
	switch apart := after - before; {
	case apart < 2*step:
		return ""
	case apart == 2*step:
		return fmt.Sprint(before + step)
	case apart%step == 0:
		return fmt.Sprintf("%d to %d", before+step, after-step)
	}
	return fmt.Sprintf("all between %d and %d", before, after)
}

// byExtents groups configurations, the most numerous group first.
func byExtents(all []configuration) [][]configuration {
	groups := groupBy(all, func(c configuration) string { return c.extents })
	slices.SortStableFunc(groups, func(a, b []configuration) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func oddExtents(all []configuration) (notes []string) {
	for _, directory := range groupBy(all, configuration.directory) {
		groups := byExtents(directory)
		for i := 1; i < len(groups); i++ {
			var paths []string
			for _, c := range groups[i] {
				paths = append(paths, c.path)
			}
			notes = append(notes, fmt.Sprintf("%s: the extents %s differ from %s, those of %s in the same directory",
				Few(paths), groups[i][0].extents, groups[0][0].extents, english.Plural(len(groups[0]), "other file", "")))
		}
	}
	return notes
}

// A copied field is one of those that may be duplicates.
type copied struct {
	gaugeField
	label string
	order int
}

// isSame allows for rounding to single precision only if one of the fields shows it.
func (a copied) isSame(b copied) bool {
	const exact = 1e-12
	isRounded := max(a.Unitarity, b.Unitarity) > exact
	return a.SameField(*b.GaugeStats) && (isRounded || math.Abs(a.Plaquette-b.Plaquette)+math.Abs(a.LinkTrace-b.LinkTrace) < exact)
}

func duplicates(all []configuration) (notes []string) {
	var fields []copied
	seen := map[string]bool{}
	for _, c := range all {
		for _, f := range c.fields {
			label := c.path
			if len(c.fields) > 1 {
				label = fmt.Sprintf("%s record %d", c.path, f.record)
			}
			if !seen[label] {
				seen[label], fields = true, append(fields, copied{f, label, len(fields)})
			}
		}
	}
	for _, group := range equalFields(fields) {
		var labels []string
		for _, f := range group {
			labels = append(labels, f.label)
		}
		notes = append(notes, english.WordSeries(labels, "and")+" are duplicates: they hold the same field, as after a rejected trajectory or a wrong copy")
	}
	return notes
}

// equalFields returns the groups of two or more, in the order of the walk. It compares only fields with nearly one plaquette.
func equalFields(fields []copied) (groups [][]copied) {
	const near = 1e-6
	slices.SortFunc(fields, func(a, b copied) int { return cmp.Compare(a.Plaquette, b.Plaquette) })
	first := 0 // of the groups that are still near
	for _, f := range fields {
		for first < len(groups) && !(f.Plaquette-groups[first][0].Plaquette <= near) {
			first++
		}
		if i := slices.IndexFunc(groups[first:], func(group []copied) bool { return f.isSame(group[0]) }); i >= 0 {
			groups[first+i] = append(groups[first+i], f)
		} else {
			groups = append(groups, []copied{f})
		}
	}
	groups = slices.DeleteFunc(groups, func(group []copied) bool { return len(group) < 2 })
	inWalk := func(a, b copied) int { return cmp.Compare(a.order, b.order) }
	for _, group := range groups {
		slices.SortFunc(group, inWalk)
	}
	slices.SortFunc(groups, func(a, b []copied) int { return inWalk(a[0], b[0]) })
	return groups
}
