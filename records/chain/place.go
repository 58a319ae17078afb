// Package chain knows Markov chains: which one a configuration belongs to, its number
// there, and the mean of a measurement along it. It reads no files.
package chain

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Place is where a configuration lies in a Markov chain.
type Place struct {
	// Chain is the file's path with * for the number, and without an ending that names its format.
	Chain string
	// Number is from the file's header, or else from its name. It is nil if neither has one.
	Number *int64

	// Named is the number in the name, if that is surely a configuration's: it stands apart from letters, or varies among the files.
	Named *int64
}

// Given returns the place of a file whose header states a number. Grid and others
// state 1 unless they are told better, so that gives way to a name such as conf.100.
// Files that only their headers number form the chain of their directory.
func (p Place) Given(stated *int64) Place {
	if stated != nil && (*stated != 1 || p.Named == nil) {
		p.Number = stated
	}
	if stated != nil && p.Named == nil {
		p.Chain = p.Chain[:strings.LastIndexByte(p.Chain, '/')+1] + "*"
	}
	return p
}

// IsSure is false for a number that only a name such as su2 suggests.
func (p Place) IsSure() bool { return p.Named != nil || path.Base(p.Chain) == "*" }

var (
	digitRun      = regexp.MustCompile(`[0-9]+`)
	versionBefore = regexp.MustCompile(`[._-]v$`)
)

// Pattern is the same for paths that differ only in digits.
func Pattern(path string) string { return digitRun.ReplaceAllLiteralString(path, "0") }

// ByName reads the numbers in paths that have no endings. A name such as l2464b676.1200.v2 has several.
// The configuration's is the one that varies most among the paths that differ only in
// digits, or else the last that is no version. That of a directory counts only if it varies.
func ByName(stems []string) []Place {
	values := map[string][]map[string]bool{} // by pattern, then by run of digits
	for _, stem := range stems {
		key := Pattern(stem)
		for i, run := range digitRun.FindAllString(stem, -1) {
			if i == len(values[key]) {
				values[key] = append(values[key], map[string]bool{})
			}
			values[key][i][run] = true
		}
	}
	places := make([]Place, len(stems))
	for n, stem := range stems {
		places[n] = placeByName(stem, values[Pattern(stem)])
	}
	return places
}

func placeByName(stem string, values []map[string]bool) Place {
	runs, nameAt := digitRun.FindAllStringIndex(stem, -1), strings.LastIndexByte(stem, '/')+1
	inName := slices.ContainsFunc(runs, func(at []int) bool { return at[0] >= nameAt })
	best, most := []int(nil), 0
	for i, at := range runs {
		weight := 2 * len(values[i])
		if versionBefore.MatchString(stem[:at[0]]) {
			weight--
		}
		if weight >= most && (at[0] >= nameAt || !inName && len(values[i]) > 1) {
			best, most = at, weight
		}
	}
	if best == nil {
		return Place{Chain: stem}
	}
	number, err := strconv.ParseInt(stem[best[0]:best[1]], 10, 48)
	if err != nil {
		return Place{Chain: stem}
	}
	place := Place{Chain: stem[:best[0]] + "*" + stem[best[1]:], Number: &number}
	if best[0] == 0 || !unicode.IsLetter(rune(stem[best[0]-1])) || most > 2 {
		place.Named = &number
	}
	return place
}
