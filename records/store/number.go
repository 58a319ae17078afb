package store

import (
	"regexp"
	"strings"
	"sync"

	"github.com/qiofs/qiofs/records/chain"
)

// storageEnding matches what says how a file is stored, and nothing of its chain.
var storageEnding = sync.OnceValue(func() *regexp.Regexp {
	var endings []string
	for _, f := range Table {
		endings = append(endings, f.Endings...)
	}
	return regexp.MustCompile(`(?i)(\.vol\d{4,})?(` + strings.ReplaceAll(strings.Join(endings, "|"), ".", `\.`) + `)?(\.(gz|zstd?))?$`)
})

// Places returns where each of some files lies in its Markov chain, going by their names.
func Places(paths []string) []chain.Place {
	stems := make([]string, len(paths))
	for n, path := range paths {
		stems[n] = path[:storageEnding().FindStringIndex(path)[0]]
	}
	return chain.ByName(stems)
}

// Number returns a configuration's number: from its header, or else from its name.
// Among many files prefer survey.Plan, since their names explain each other.
func (f *File) Number() (number int64, known bool) {
	if found := Places([]string{f.Name()})[0].Given(f.StatedNumber()).Number; found != nil {
		return *found, true
	}
	return 0, false
}

// StatedNumber returns the number in a header, or nil. Only the first records are asked, as there may be a million.
func (f *File) StatedNumber() *int64 {
	const asked = 4
	for n := range min(f.NumRecords(), asked) {
		if number := f.Record(n).StatedNumber(); number != nil {
			return number
		}
	}
	return nil
}

// StatedNumber returns the number that a header gives the record, or nil. Writers that know none store 0.
func (r *Record) StatedNumber() *int64 {
	if claims, err := r.Claims(); err == nil && claims.Trajectory > 0 {
		return &claims.Trajectory
	}
	return nil
}
