package job

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/report/advice"
)

// A Run is what the processes of one launch of a job have in common.
type Run struct {
	Launch string // "" if the job's name is all that they share
	Nodes  int
	Terms  []Term
	// Plan is whatever the seal needs, which may be left to a process that has no input.
	Plan json.RawMessage
}

// A Term is something on which all processes must agree.
type Term struct{ Name, Value string }

// A tag stands for a run in the names of its files.
type tag struct{ launch, terms string }

func (t tag) String() string { return t.launch + "." + t.terms }

// admits reports whether a part of another run may be sealed with those of this one.
func (t tag) admits(other tag, mixLaunches bool) bool {
	return t.terms == other.terms && (mixLaunches || t.launch == other.launch)
}

func hash(text []byte) string { return fmt.Sprintf("%.10x", sha256.Sum256(text)) }

func (r Run) tag() tag {
	return tag{hash([]byte(r.Launch)), hash(fmt.Appendf(nil, "%d %q", r.Nodes, r.Terms))}
}

// A runFile is the name of a Run in the job's directory.
type runFile struct {
	tag
	name string
}

func (d Dir) runFiles() (files []runFile, err error) {
	names, err := list(d.path)
	for _, name := range names {
		if words := strings.Split(name, "."); len(words) == 4 && words[0] == "run" {
			files = append(files, runFile{tag{words[1], words[2]}, name})
		}
	}
	return files, err
}

func (d Dir) readRun(file runFile) (r Run, err error) {
	path := filepath.Join(d.path, file.name)
	disk.Reveal(path)
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if !strings.HasSuffix(file.name, hash(text)) || json.Unmarshal(text, &r) != nil || r.Nodes < 1 {
		return r, errs.Damagedf("%s is damaged: %v", path, advice.AbortJob)
	}
	return r, nil
}

// Join makes the job's directory if need be. It refuses a run whose launch began with other terms.
// Those who may not read the job's file cannot read its parts either.
func (d Dir) Join(r Run, file string) error {
	perm := fs.FileMode(0o777)
	if info, err := os.Stat(file); err == nil && info.Size() > 0 {
		read := info.Mode() & 0o044
		perm = 0o700 | read | read>>1 | read>>2
	}
	if err := cmp.Or(makeDir(d.shelf), makeDirWith(d.path, perm), makeDir(d.partsDir())); err != nil {
		return err
	}
	own := r.tag()
	files, err := d.runFiles()
	if err != nil || slices.ContainsFunc(files, func(f runFile) bool { return f.tag == own }) {
		return err
	}
	if err := d.checkAgreement(r, files); err != nil {
		return err
	}
	if err := d.writeRun(r); err != nil {
		return err
	}
	// Of two that disagree and begin at the same moment, at least one sees the other now.
	if files, err = d.runFiles(); err != nil {
		return err
	}
	return d.checkAgreement(r, files)
}

func (d Dir) writeRun(r Run) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	BeforeChange()
	err = disk.Publish(filepath.Join(d.path, fmt.Sprintf("run.%s.%s", r.tag(), hash(text))), func(file disk.File) error {
		_, err := file.WriteAt(text, 0)
		return err
	})
	if errors.Is(err, fs.ErrExist) { // another node wrote the same
		return nil
	}
	return err
}

func (d Dir) checkAgreement(mine Run, files []runFile) error {
	own := mine.tag()
	rival := slices.IndexFunc(files, func(file runFile) bool { return file.launch == own.launch && file.terms != own.terms })
	if rival < 0 {
		return nil
	}
	first, err := d.readRun(files[rival])
	if err != nil {
		return err
	}
	what := "their options"
	for i, term := range mine.Terms {
		if i < len(first.Terms) && term != first.Terms[i] {
			what = fmt.Sprintf("%s: it began with %s, but this one has %s", term.Name, first.Terms[i].Value, term.Value)
			break
		}
	}
	return errs.Invalidf("its processes disagree on %s; run all with the same options, or %v", what, advice.AbortJob)
}
