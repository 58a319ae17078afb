package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// An Ensemble converts many files, each into one of its own.
type Ensemble struct {
	Options // for each file
	Reading store.Options
	// Name gives each new file's path within the new directory. Without it, files keep their paths.
	Name Pattern
	// Share is this process's part of the files.
	Share survey.Share
}

// Status says how the conversion of one file ended.
type Status string

// The statuses.
const (
	Converted Status = "converted"
	// Skipped means that the output was there already, whole and right.
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// A Result is what became of one input.
type Result struct {
	// Output is empty for an input that failed before it had one.
	Input, Output string
	Status        Status
	Notes         []string
	Err           error
}

// Convert converts the lattice files that some paths mean, which may be directories and archives, into
// the directory outDir. It goes on past a file that fails, and tells hand of each, in order.
// It returns the files that are no lattice files. Its error is for what stops it as a whole, such as two inputs with one output.
func (e Ensemble) Convert(ctx context.Context, paths []string, outDir string, hand func(Result) error) (others []string, err error) {
	e.Reading.Salvage = e.Salvage
	isOutput, err := outputsAmong(paths, outDir)
	if err = cmp.Or(e.Name.validate(), Pattern(e.LFN).validate(), err); err != nil {
		return nil, err
	}
	// Each process plans all files, so that all refuse alike.
	found, err := survey.Plan(ctx, paths, e.Reading)
	if err != nil {
		return nil, err
	}
	plans := &planner{Ensemble: e, outDir: outDir, byInput: map[string]plan{}, byOutput: map[string]string{}, byLFN: map[string]string{}}
	for _, input := range slices.DeleteFunc(found, func(p survey.Planned) bool { return isOutput(p.Path) }) {
		if err := plans.add(input); err != nil {
			return nil, err
		}
	}
	plans.clearPartials()
	defer plans.clearPartials() // of the files from a pipe
	others, err = survey.Each(ctx, paths, e.Reading, e.Share, func(ctx context.Context, item survey.Item) Result {
		if isOutput(item.Path) {
			return Result{}
		}
		return e.convertItem(ctx, item, plans)
	}, func(item survey.Item, result Result) error {
		if isOutput(item.Path) {
			return nil
		}
		return hand(result)
	})
	return slices.DeleteFunc(others, isOutput), err
}

// outputsAmong returns a test for the files in outDir, which a second run must not take for inputs.
func outputsAmong(paths []string, outDir string) (func(path string) bool, error) {
	if info, err := os.Stat(outDir); err == nil && !info.IsDir() {
		return nil, errs.Invalidf("%s: expected a directory for the converted files", outDir)
	} else if err != nil && archive.HasTarEnding(outDir) {
		return nil, BadOptionsf("%s: qiofs writes no archives: name a directory, and pack it with tar", outDir)
	}
	var inside []string
	out := resolved(outDir)
	for _, path := range paths {
		within, err := filepath.Rel(resolved(path), out)
		if err == nil && within == "." {
			return nil, BadOptionsf("%s: the converted files need a directory of their own, or they would be taken for inputs", outDir)
		} else if err == nil && filepath.IsLocal(within) {
			inside = append(inside, filepath.Join(path, within)+"/")
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(inside, func(dir string) bool { return strings.HasPrefix(filepath.Clean(path), dir) })
	}, survey.CheckWritable(outDir)
}

// resolved returns an absolute path without links, as far as it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // without a working directory, nothing opens
	if linked, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return linked
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

func (e Ensemble) convertItem(ctx context.Context, item survey.Item, plans *planner) Result {
	result := Result{Input: item.Path, Status: Converted}
	ctx, noted := report.Collect(ctx)
	skipped, err := e.convertFile(ctx, item, plans)
	result.Output = plans.of(item.Path).output
	if result.Notes, result.Err = noted(), err; err != nil {
		result.Status = Failed
	} else if skipped {
		result.Status = Skipped
	}
	return result
}

func (e Ensemble) convertFile(ctx context.Context, item survey.Item, plans *planner) (skipped bool, err error) {
	file, err := item.Open(ctx)
	if err != nil {
		return false, err
	}
	defer file.Close()
	if item.IsPiped() {
		input := survey.Planned{Path: item.Path, Relative: item.Relative()}
		if number, known := file.Number(); known {
			input.Number = &number
		}
		if err := plans.add(input); err != nil {
			return false, err
		}
	}
	p := plans.of(item.Path)
	if p.output == "" {
		return false, cmp.Or(p.err, fmt.Errorf("%s: %w: it was not there when the conversion began", item.Path, errs.ErrChanged))
	}
	report.Note(ctx, file.Notes()...)
	if err := os.MkdirAll(filepath.Dir(p.output), 0o777); err != nil {
		return false, err
	}
	b := &Batch{Path: p.output, options: e.Options, inputs: borrowed(file, e.Reading), origin: &p.origin, amongMany: true}
	b.options.LFN = p.lfn
	err = b.run(ctx, func(ctx context.Context) error {
		err := b.create(ctx)
		if skipped = errors.Is(err, fs.ErrExist); skipped {
			return b.confirmExisting(ctx)
		}
		return err
	})
	return skipped, err
}
