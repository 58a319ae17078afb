package survey

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
)

// An Entry is something that [Walk] came upon. Unless it is skipped or has an error, it is a file to open.
type Entry struct {
	Path string
	// Skipped marks a file in a directory that is not a lattice file, such as a log.
	Skipped bool
	// Err is for a directory that cannot be read or holds no lattice file, and for a ruined file.
	Err error
}

func (e Entry) open(options store.Options) (*store.File, error) {
	if e.Err != nil {
		return nil, e.Err
	}
	return store.Open(e.Path, options)
}

// Walk puts the files under each directory in the place of that directory, in
// natural order: conf.90 comes before conf.100. Other paths stay as they are.
//
// A file that is ruined from its first byte cannot be recognised, but its name
// gives it away. If that differs from a lattice file's only in digits, the
// entry's error wraps [ErrDamaged].
func Walk(paths ...string) []Entry {
	var entries []Entry
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			entries = append(entries, Entry{Path: path})
			continue
		}
		found := walk(path)
		markRuined(found)
		if !slices.ContainsFunc(found, func(e Entry) bool { return !e.Skipped }) {
			found = append(found, Entry{Path: path, Err: fmt.Errorf("%s: there are no QIO files under it, nor NERSC, MILC or openQCD files", path)})
		}
		entries = append(entries, found...)
	}
	return entries
}

func walk(dir string) (entries []Entry) {
	found, err := Survey(dir)
	if err != nil {
		return []Entry{{Path: dir, Err: err}}
	}
	for _, name := range found.Files {
		path := filepath.Join(dir, name)
		entries = append(entries, Entry{Path: path, Skipped: onlyResembles(path)})
	}
	for _, name := range found.Others {
		entries = append(entries, Entry{Path: filepath.Join(dir, name), Skipped: true})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return compareNaturally(a.Path, b.Path) })
	slices.SortFunc(found.Subdirectories, compareNaturally)
	for _, name := range found.Subdirectories {
		entries = append(entries, walk(filepath.Join(dir, name))...)
	}
	return entries
}

// onlyResembles reports whether a file begins like a gauge file and is something else.
// Grid keeps the states of its random numbers beside its configurations, under NERSC headers.
func onlyResembles(path string) bool {
	contents, err := disk.OpenContents(path)
	if err != nil {
		return false
	}
	kind, err := store.Recognise(contents)
	contents.Close()
	if err != nil || kind.Name == packing.LIME.String() || kind.Name == packing.DIME.String() { // these would be indexed for nothing
		return false
	}
	file, err := store.Open(path, store.Options{})
	if err == nil {
		file.Close()
	}
	return errors.Is(err, errs.ErrNotQIO)
}

var (
	digitRun = regexp.MustCompile(`[0-9]+`)
	// A set is listed without the part of its volumes' paths that this matches.
	volumeMark = regexp.MustCompile(`\.vol[0-9]{4,}$|(^|/)vol[0-9]{4,}/([^/]+)$`)
)

// digitPattern is the same for paths that differ only in digits.
func digitPattern(path string) string { return digitRun.ReplaceAllLiteralString(path, "0") }

// markRuined compares whole paths, so run2/conf.110 is like run1/conf.100, but logs/conf.100 is not.
func markRuined(entries []Entry) {
	models := map[string]string{}
	for _, e := range slices.Backward(entries) {
		if !e.Skipped && e.Err == nil {
			models[digitPattern(e.Path)] = e.Path
		}
	}
	for i, e := range entries {
		model := cmp.Or(models[digitPattern(e.Path)], models[digitPattern(volumeMark.ReplaceAllString(e.Path, "$1$2"))])
		if e.Skipped && model != "" {
			entries[i] = Entry{Path: e.Path, Err: errs.Damagedf("%s: it is named like the lattice file %s, but %s", e.Path, model, describeStart(e.Path))}
		}
	}
}

// describeStart tells what an unrecognised file holds, which hints at what happened to it.
func describeStart(path string) string {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "is not a regular file, or is a link that leads nowhere"
	}
	file, err := os.Open(path)
	if err != nil {
		return "cannot be read"
	}
	defer file.Close()
	head := make([]byte, 24)
	n, _ := file.Read(head) // what cannot be read is not shown
	switch start := string(head[:n]); {
	case start == "":
		return "is empty"
	case strings.Trim(start, "\x00") == "":
		return "begins with zeros"
	default:
		return fmt.Sprintf("is in no format that qiofs knows: it begins with %q", start)
	}
}

// compareNaturally orders names as text, but runs of digits by their value.
func compareNaturally(a, b string) int {
	const digits = "0123456789"
	x, y := a, b
	for x != "" && y != "" {
		restX, restY := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		m, n := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if restX == x || restY == y {
			m, n, restX, restY = x[:1], y[:1], x[1:], y[1:]
		}
		if m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n))
		}
		x, y = restX, restY
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}
