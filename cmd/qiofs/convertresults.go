package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report/plain"
)

// conversionJSON is an element of what convert --json prints.
type conversionJSON struct {
	Input  string         `json:"input"`
	Output *string        `json:"output"`
	Status convert.Status `json:"status"`
	Notes  []string       `json:"notes"`
	Error  *string        `json:"error"`
}

func printConversions(results []convert.Result) error {
	list := make([]conversionJSON, len(results))
	for n, r := range results {
		list[n] = conversionJSON{Input: r.Input, Status: r.Status, Notes: append([]string{}, r.Notes...)}
		if r.Output != "" {
			list[n].Output = &r.Output
		}
		if r.Err != nil {
			list[n].Error = new(r.Err.Error())
		}
	}
	return console.JSON(list)
}

// A conversionLog shows the results of an ensemble as they come.
type conversionLog struct {
	asJSON  bool
	results []convert.Result
	// repeats counts the notes that differ only in the file's names, since each is shown once.
	repeats map[string]int
}

func (l *conversionLog) add(r convert.Result) error {
	l.results = append(l.results, r)
	console.ClearProgress()
	unnamed := strings.NewReplacer(r.Input, "", r.Output, "", filepath.Base(r.Output), "")
	for _, note := range r.Notes {
		kind := unnamed.Replace(note)
		if l.repeats[kind]++; l.repeats[kind] == 1 {
			console.Notes(about(r.Input, note))
		}
	}
	if r.Err != nil {
		console.Notes(about(r.Input, r.Err.Error()))
	}
	if l.asJSON {
		return nil
	}
	line := fmt.Sprintf("%s: %s", r.Input, r.Status)
	switch r.Status {
	case convert.Converted:
		line += " to " + r.Output
	case convert.Skipped:
		line += ", as " + r.Output + " is whole and right"
	}
	_, err := fmt.Println(plain.Line(line))
	return err
}

// about makes a message begin with the input that it is about.
func about(input, text string) string {
	return input + ": " + strings.TrimPrefix(text, input+": ")
}

// end sums up, and fails if a file has.
func (l *conversionLog) end() error {
	repeated, counts, code := 0, map[convert.Status]int{}, exit.Failure
	for _, count := range l.repeats {
		repeated += count - 1
	}
	if repeated > 0 {
		console.Notef("%s for other files said the same; --json gives them all", english.Plural(repeated, "note", ""))
	}
	var failed []string
	unfit := 0
	for _, r := range l.results {
		if counts[r.Status]++; r.Err != nil {
			failed = append(failed, r.Input)
		}
		if errors.Is(r.Err, errs.ErrDamaged) {
			code = exit.Damaged
		} else if errors.Is(r.Err, convert.ErrOptions) {
			unfit++
		}
	}
	if !l.asJSON {
		fmt.Printf("%d converted, %d skipped, %d failed\n", counts[convert.Converted], counts[convert.Skipped], counts[convert.Failed])
	} else if err := printConversions(l.results); err != nil {
		return err
	}
	const maxNamed = 10
	switch count := english.Plural(len(failed), "file", ""); {
	case len(failed) > 0 && unfit == len(l.results):
		return fmt.Errorf("%w: no file could be converted with them", convert.ErrOptions)
	case len(failed) > maxNamed:
		return exit.Errorf(code, "%s failed: %s and more", count, strings.Join(failed[:maxNamed], ", "))
	case len(failed) > 0:
		return exit.Errorf(code, "%s failed: %s", count, strings.Join(failed, ", "))
	}
	return nil
}
