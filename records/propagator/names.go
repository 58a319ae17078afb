package propagator

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

var (
	// tmLQCD names the file of column KK either BASE.CONF.TT.KK.inverted or BASE.inverted.KK.
	tmlqcdName = regexp.MustCompile(`\.\d+\.\w*inverted$|inverted\.\d+$`)
	digits     = regexp.MustCompile(`\d+`)
)

// sortByFileName orders columns that are a file each by the numbers in their
// names, since a shell puts 10 before 2. It reports whether the names have such numbers.
func sortByFileName(candidates []candidate) (numbered bool, err error) {
	names, files := make([]string, len(candidates)), map[string]bool{}
	for n, c := range candidates {
		names[n], files[c.record.File().Name()] = filepath.Base(c.record.File().Name()), true
	}
	if len(files) < len(candidates) {
		return false, refuseRepeats(candidates)
	}
	numbers, isTmLQCD := varyingNumbers(names), !slices.ContainsFunc(names, func(name string) bool { return !tmlqcdName.MatchString(name) })
	if numbers == nil && isTmLQCD && names[0] != names[1] {
		return false, notWholef("the names %s to %s differ in more than the number of a column", names[0], names[len(names)-1])
	}
	if numbers != nil && !isTmLQCD && slices.Min(numbers) == 1 { // people count from 1
		for n := range numbers {
			numbers[n]--
		}
	}
	for k := range numbers {
		if slices.Contains(numbers, k) {
			continue
		} else if isTmLQCD {
			return false, notWholef("the file of column %d is missing", k)
		}
		return false, nil
	}
	for n, c := range slices.Clone(candidates)[:len(numbers)] {
		candidates[numbers[n]] = c
	}
	return numbers != nil, nil
}

func refuseRepeats(candidates []candidate) error {
	seen := map[string]bool{}
	for _, c := range candidates {
		if seen[c.record.Label()] {
			return notWholef("%s is repeated", c.record.Label())
		}
		seen[c.record.Label()] = true
	}
	return nil
}

// varyingNumbers returns each name's number, if the names differ in one number and nothing else.
func varyingNumbers(names []string) []int {
	for place := range digits.FindAllString(names[0], -1) {
		var numbers []int
		rests := map[string]bool{}
		for _, name := range names {
			if runs := digits.FindAllStringIndex(name, -1); place < len(runs) {
				start, end := runs[place][0], runs[place][1]
				number, _ := strconv.Atoi(name[start:end]) // one that overflows is no column's
				numbers, rests[name[:start]+"/"+name[end:]] = append(numbers, number), true
			}
		}
		if len(numbers) == len(names) && len(rests) == 1 && slices.Min(numbers) < slices.Max(numbers) {
			return numbers
		}
	}
	return nil
}
