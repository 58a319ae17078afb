package tree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/store"
)

// maxNotes keeps status short for a file of many odd records. info.json has them all.
const maxNotes = 100

// A summary is what takes a pass over all records to learn. It is kept until they change.
type summary struct {
	revision  uint64
	count     int
	checkable int
	notes     []string
}

// summarise takes the lock, but not for the pass.
func (t *Tree) summarise() *summary {
	s, err := t.snapshot()
	if err != nil {
		return new(summary)
	}
	defer s.release()
	if known := t.summary.Load(); known != nil && known.revision == s.revision {
		return known
	}
	sum := &summary{revision: s.revision, count: s.numbering.Count()}
	for r := range s.all() {
		sum.add(r, s.file.Record(r.index))
	}
	t.summary.Store(sum)
	return sum
}

func (s *summary) add(at stored, r *store.Record) {
	if r.Testable() {
		s.checkable++
	}
	var note string
	if _, err := r.In(at.view); err != nil {
		note = fmt.Sprintf("records/%s cannot be shown in this view: %v", at.name, err)
	} else if r.Kind == field.Opaque {
		note = fmt.Sprintf("records/%s is opaque: %s", at.name, r.Reason)
	} else if r.Kind == field.Half && at.view.Grid.Volume() > 1 {
		if _, err := r.Node(at.view, 0); err != nil {
			note = fmt.Sprintf("records/%s does not follow the grid: %v", at.name, err)
		}
	}
	switch {
	case note == "" || len(s.notes) > maxNotes:
	case len(s.notes) == maxNotes:
		s.notes = append(s.notes, "and more: see info.json")
	default:
		s.notes = append(s.notes, note)
	}
}

// status takes the lock.
func (t *Tree) status() ([]byte, error) {
	sum := t.summarise()
	t.mu.Lock()
	file, staged := t.engine.File, t.staged()
	t.mu.Unlock()
	mode := "read-only"
	if t.engine.Writable() {
		mode = "writable"
	}
	sections := section("Staged", staged) + section("Left by an earlier mount, to copy in again or delete", t.engine.Leftovers()) +
		section("Damage", damageOf(file)) + section("Notes", slices.Concat(t.notesOn(file), t.propagatorNotes(), sum.notes)) +
		section("Warnings", t.warnings.lines()) + section("Latest errors", t.errors.lines())
	verified := file.Verified()
	if sections == "" && verified == sum.count {
		sections = "All is well.\n"
	}
	return fmt.Appendf(nil, "%s: %s, %s\n%s\n%s", plain.Line(t.path), counted(sum.count, "record"), mode, t.tally(sum, verified), sections), nil
}

// tally says how much has been checked, which is only what was read.
func (t *Tree) tally(sum *summary, verified int) string {
	text := fmt.Sprintf("%d of %s verified", verified, counted(sum.count, "record"))
	switch {
	case t.options.Read.NoVerify:
		text += fmt.Sprintf("; %v is given, so reads are not checked", advice.OptionNoVerify)
	case verified < sum.checkable:
		text += fmt.Sprintf("; opening a payload verifies it, and %v", advice.VerifyAll)
	}
	if sum.checkable < sum.count {
		text += fmt.Sprintf("; %d cannot be checked", sum.count-sum.checkable)
	}
	return text + "."
}

func damageOf(file *store.File) (lines []string) {
	for _, err := range file.Damage() {
		lines = append(lines, err.Error())
	}
	return lines
}

// Notes returns what whoever opened the tree should hear at once, and not only from status.
func (t *Tree) Notes() []string {
	file := t.File()
	notes := append(file.Notes(), damageOf(file)...)
	if t.engine.Writable() && len(t.engine.Leftovers()) > 0 {
		notes = append(notes, stage.DirOf(t.path)+": an earlier mount left staged files there, which are not in the file; status names them")
	}
	return notes
}

func (t *Tree) notesOn(file *store.File) []string {
	notes := file.Notes()
	if !t.engine.Writable() && file.Outdated() {
		notes = append(notes, "another program has changed, replaced or removed the file, and this is the file as it was opened")
	}
	switch job, err := ingest.PendingJob(t.path); {
	case err != nil:
		notes = append(notes, err.Error())
	case job != nil:
		notes = append(notes, job.String())
	case file.Pending():
		notes = append(notes, "an unfinished append at the end of the file is ignored; the next writable mount cuts it off")
	}
	return notes
}

func counted(n int, noun string) string { return fmt.Sprint(n, " ", english.PluralWord(n, noun, "")) }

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

// Staged says what is not in the file yet, a line for each thing. It waits for a commit that is under way.
func (t *Tree) Staged() []string {
	t.engine.Settle()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.staged()
}

// staged says what is not in the file yet, and what each thing waits for.
func (t *Tree) staged() []string {
	if !t.engine.Writable() {
		return nil
	}
	return t.root.staged()
}

func (f *folder) staged() (lines []string) {
	if f.record != nil && f.record.IsChanged() {
		lines = append(lines, f.Path()+": "+f.unit.Waits())
	}
	for _, name := range slices.Sorted(maps.Keys(f.children)) {
		switch found := f.children[name].(type) {
		case *folder:
			lines = append(lines, found.staged()...)
		case *file:
			if found.Staged() != nil && found.Kind() != rule.Record {
				lines = append(lines, found.Path()+": "+found.Unit().Waits())
			}
		}
	}
	return lines
}
