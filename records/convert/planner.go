package convert

import (
	"errors"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/survey"
)

// A plan is what is to be made of one input, or why nothing can.
type plan struct {
	origin
	output, lfn string
	err         error
}

// A planner names the outputs of an ensemble: all before the first is written, but those from a pipe as they come.
type planner struct {
	Ensemble
	outDir string

	mu              sync.Mutex
	byInput         map[string]plan
	byOutput, byLFN map[string]string // the input that has each
	uncleared       []string
}

func (all *planner) of(input string) plan {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byInput[input]
}

// add plans an input. It fails for what is wrong with the run as a whole; the input's own fault is in its plan.
func (all *planner) add(input survey.Planned) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	p := all.planOf(input, all.outDir)
	switch {
	case errors.Is(p.err, ErrOptions):
		return p.err
	case p.err != nil:
	case all.byOutput[p.output] != "":
		return errs.Invalidf("%s and %s would both become %s: tell them apart in %v by {n}, {name} or {dir}, or convert them apart",
			all.byOutput[p.output], p.path, p.output, advice.OptionName)
	case all.byLFN[p.lfn] != "" && p.lfn != "":
		return errs.Invalidf("%s and %s would both get the LFN %s: tell them apart in %v by {n}, {name} or {dir}", all.byLFN[p.lfn], p.path, p.lfn, advice.OptionLFN)
	default:
		all.byOutput[p.output], all.byLFN[p.lfn] = p.path, p.path
		all.uncleared = append(all.uncleared, p.output, p.output+physics.DocumentEnding, p.output+".info")
	}
	all.byInput[p.path] = p
	return nil
}

// clearPartials removes what a killed run left of the outputs that were planned since the last call.
func (all *planner) clearPartials() {
	disk.ClearPartials(all.uncleared...)
	all.uncleared = nil
}

func (e Ensemble) planOf(input survey.Planned, outDir string) plan {
	p := plan{origin: origin{input.Path, input.Relative, input.Number}, err: input.Err}
	name := e.defaultName(p.relative)
	if p.err == nil && e.Name != "" {
		name, p.err = e.Name.fill(p.origin)
	}
	if p.err == nil {
		p.lfn, p.err = Pattern(e.LFN).fill(p.origin)
	}
	if p.err == nil && (!filepath.IsLocal(name) || filepath.Clean(name) == ".") {
		p.err = BadOptionsf("%v: %.200q is no name within %s", advice.OptionName, name, outDir)
	}
	if p.err == nil {
		p.output = filepath.Join(outDir, name)
		p.err = (&Batch{Path: p.output, options: e.Options}).chooseFormat()
	}
	return p
}
