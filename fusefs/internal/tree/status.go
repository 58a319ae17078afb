package tree

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/records"
)

// A report is a file that qiofs writes about a tree.
type report struct {
	Attributes
	text func() ([]byte, error)
}

// NewReport returns a read-only file whose text is made at each use.
func NewReport(ino uint64, modified time.Time, text func() ([]byte, error)) Regular {
	return &report{NewAttributes(ino, ReadOnlyMode, modified), text}
}

func (t *Tree) newReport(ino uint64, text generated) *report {
	return &report{NewAttributes(ino, ReadOnlyMode, t.created), func() ([]byte, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		return text()
	}}
}

func (r *report) Stat() (a Attributes, _ error) {
	a = r.Attributes
	a.Size, _ = generated(r.text).size() // open tells of the error
	a.Volatile = true
	return a, nil
}

func (r *report) Open() (Reader, error) { return generated(r.text).open() }

// An errorLog is the latest errors, oldest first.
type errorLog []loggedError

type loggedError struct {
	time time.Time
	text string
}

const maxErrors = 20

// report passes an error through status and the log. It needs the lock.
func (t *Tree) report(err error) error {
	if _, isBare := err.(syscall.Errno); err == nil || isBare { //nolint:errorlint // a wrapped errno has a reason to tell
		return err
	}
	text := plain.Line(err.Error())
	known := slices.IndexFunc(t.errors, func(e loggedError) bool { return e.text == text })
	if known >= 0 {
		t.errors = slices.Delete(t.errors, known, known+1)
	} else if t.options.Log != nil {
		t.options.Log.Print(text)
	}
	t.errors = append(t.errors[max(0, len(t.errors)+1-maxErrors):], loggedError{time.Now(), text})
	return err
}

// reporting is a reader whose errors go to status.
type reporting struct {
	Reader
	tree *Tree
}

func (r reporting) Lend(ctx context.Context, spare []byte, offset int64) ([][]byte, func(), error) {
	parts, done, err := r.Reader.Lend(ctx, spare, offset)
	if err != nil {
		r.tree.mu.Lock()
		defer r.tree.mu.Unlock()
		err = r.tree.report(err)
	}
	return parts, done, err
}

func (t *Tree) status() ([]byte, error) {
	mode := "read-only"
	if t.writer != nil {
		mode = "writable"
	}
	var damage, notes, errors []string
	for _, err := range t.file.Damage() {
		damage = append(damage, err.Error())
	}
	if t.file.Pending() {
		notes = append(notes, "an unfinished append at the end of the file is ignored; the next writable mount cuts it off")
	}
	for _, dir := range t.stored {
		if r := dir.stored(); r.Kind == records.Opaque {
			notes = append(notes, fmt.Sprintf("records/%s is opaque: %s", dir.name, r.Reason))
		}
	}
	for _, e := range t.errors {
		errors = append(errors, e.time.Format(time.DateTime)+" "+e.text)
	}
	sections := section("Staged", t.staged()) + section("Left by an earlier mount, to copy in again or delete", t.staging.leftovers) +
		section("Damage", damage) + section("Notes", notes) + section("Latest errors", errors)
	if sections == "" {
		sections = "All is well.\n"
	}
	return fmt.Appendf(nil, "%s: %d records, %s\n%s", plain.Line(t.path), len(t.stored), mode, sections), nil
}

func section(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s:\n", title)
	for _, line := range lines {
		fmt.Fprintf(&text, "  %s\n", plain.Line(line))
	}
	return text.String()
}

// staged says what is not in the file yet, and what each thing waits for.
func (t *Tree) staged() (lines []string) {
	if t.writer == nil {
		return nil
	}
	lines = append(t.root.staged(), t.npy.staged()...)
	var dirs []*recordDir
	for _, child := range t.records.children {
		if dir := child.(*folder).record; dir.isChanged() || dir.holdsDrafts() {
			dirs = append(dirs, dir)
		}
	}
	slices.SortFunc(dirs, func(a, b *recordDir) int { return strings.Compare(a.name, b.name) })
	for _, dir := range dirs {
		if dir.isChanged() {
			lines = append(lines, dir.path()+": "+dir.waitsFor())
		}
		lines = append(lines, dir.staged()...)
	}
	return lines
}

// staged describes a folder's drafts, apart from those that make up a record directory.
func (f *folder) staged() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(f.children)) {
		child, isFile := f.children[name].(*file)
		switch {
		case !isFile || child.draft == nil:
		case child.role() == roleScratch:
			lines = append(lines, child.path()+": a scratch file, which is never stored; rename it into place or remove it")
		case f.record == nil:
			lines = append(lines, child.path()+": "+child.waitsFor())
		}
	}
	return lines
}
