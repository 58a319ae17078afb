package survey

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/qiofs/qiofs/records/chain"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
)

// A set is listed without the part of its volumes' paths that this matches.
var volumeMark = regexp.MustCompile(`\.vol[0-9]{4,}(?:\.gz|\.zst)?$|(^|/)vol[0-9]{4,}/([^/]+)$`)

// markRuined finds the skipped files that are named like lattice files.
// It compares whole paths, so run2/conf.110 is like run1/conf.100, but logs/conf.100 is not.
func markRuined(count int, at func(int) *Item) {
	models := map[string]string{}
	for i := count - 1; i >= 0; i-- {
		if item := at(i); item.kind == present && !item.Skipped && item.Err == nil {
			models[chain.Pattern(item.Path)] = item.Path
		}
	}
	for i := range count {
		item := at(i)
		if item.kind != present || !item.Skipped {
			continue
		}
		if model := cmp.Or(models[chain.Pattern(item.Path)], models[chain.Pattern(volumeMark.ReplaceAllString(item.Path, "$1$2"))]); model != "" {
			item.Skipped, item.Err = false, errs.Damagedf("%s: it is named like the lattice file %s, but %s", item.Path, model, describeStart(item.start))
		}
	}
}

// startOf keeps enough of an unrecognised file to hint at what happened to it.
func startOf(peek archive.Peek) *string { return new(string(peek.Head[:min(len(peek.Head), 24)])) }

func describeStart(start *string) string {
	switch {
	case start == nil:
		return "is not a regular file, or is a link that leads nowhere"
	case *start == "":
		return "is empty"
	case strings.Trim(*start, "\x00") == "":
		return "begins with zeros"
	}
	return fmt.Sprintf("is in no format that qiofs knows: it begins with %q", *start)
}
