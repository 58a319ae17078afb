package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/records"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check every checksum of files, or of all files under directories", ArgsUsage: "FILE...",
		UsageText:   usage("verify [options] FILE...", "verify ensemble/ --json"),
		Description: "Exits 3 if any file is damaged, and otherwise 1 if any cannot be read.",
		Flags:       slices.Concat([]cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print the findings as JSON"}}, readFlags()),
		Action:      runVerify,
	}
}

const (
	statusOK        = "ok"
	statusUnchecked = "unchecked"
	statusDamaged   = "damaged"
	statusError     = "error"
)

type fileFinding struct {
	File    string          `json:"file"`
	Status  string          `json:"status"`
	Errors  []string        `json:"errors"`
	Records []recordFinding `json:"records"`
}

type recordFinding struct {
	Record int    `json:"record"`
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

type verifier struct {
	options  records.Options
	asJSON   bool
	findings []fileFinding // kept only for JSON
	counts   map[string]int
}

func runVerify(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	v := verifier{options: flags.reading(), asJSON: c.Bool("json"), findings: []fileFinding{}, counts: map[string]int{}}
	if flags.err != nil {
		return flags.err
	}
	for _, path := range c.Args().Slice() {
		if !isDirectory(path) {
			v.add(v.verifyFile(path))
		} else if v.verifyDirectory(path) == 0 {
			v.add(newFinding(path).fail(fmt.Errorf("%s: there are no QIO files under it", path)))
		}
	}
	if v.asJSON {
		text, err := plain.JSON(v.findings)
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		if err != nil {
			return err
		}
	}
	if n := v.counts[statusDamaged]; n > 0 {
		return exitError{exitDamaged, count(n, "damaged file") + "; `qiofs convert --salvage` saves the intact records"}
	}
	if n := v.counts[statusError]; n > 0 {
		return exitError{exitFailure, count(n, "file") + " could not be verified"}
	}
	return nil
}

// verifyDirectory returns the number of findings.
func (v *verifier) verifyDirectory(dir string) int {
	files, subdirectories, err := records.List(dir)
	if err != nil {
		v.add(newFinding(dir).fail(err))
		return 1
	}
	found := len(files)
	for _, name := range files {
		v.add(v.verifyFile(filepath.Join(dir, name)))
	}
	for _, name := range subdirectories {
		found += v.verifyDirectory(filepath.Join(dir, name))
	}
	return found
}

func newFinding(path string) *fileFinding {
	return &fileFinding{File: path, Status: statusOK, Errors: []string{}, Records: []recordFinding{}}
}

func statusOf(err error) string {
	if exitCode(err) == exitDamaged {
		return statusDamaged
	}
	return statusError
}

func (f *fileFinding) fail(err error) *fileFinding {
	if f.Errors = append(f.Errors, err.Error()); f.Status != statusDamaged {
		f.Status = statusOf(err)
	}
	return f
}

func (v *verifier) verifyFile(path string) *fileFinding {
	finding := newFinding(path)
	file, err := records.Open(path, v.options)
	if err != nil {
		return finding.fail(err)
	}
	defer file.Close()
	advance, finish := startProgress(filepath.Base(path), payloadBytes(file))
	defer finish()
	for _, r := range file.Records() {
		result := recordFinding{Record: r.Number, Status: statusOK}
		if r.Kind == records.Opaque {
			result.Status, result.Reason = statusUnchecked, "it is opaque: "+r.Reason
		} else if _, err := r.Verify(context.Background(), advance); err != nil {
			result.Status, result.Reason = statusOf(err), err.Error()
			finding.fail(err)
		} else if !r.Checkable() {
			result.Status, result.Reason = statusUnchecked, "no checksum is stored"
		}
		finding.Records = append(finding.Records, result)
	}
	for _, damage := range file.Damage() {
		finding.fail(damage)
	}
	return finding
}

func (v *verifier) add(f *fileFinding) {
	if v.counts[f.Status]++; v.asJSON {
		v.findings = append(v.findings, *f)
		return
	}
	verified := 0
	for _, r := range f.Records {
		if r.Status == statusOK {
			verified++
		}
	}
	fmt.Printf("%s: %s, %d of %s verified\n", plain.Line(f.File), f.Status, verified, count(len(f.Records), "record"))
	for _, r := range f.Records {
		if r.Status == statusUnchecked {
			fmt.Printf("  record %d is not checked: %s\n", r.Record, plain.Line(r.Reason))
		}
	}
	for _, text := range f.Errors {
		fmt.Printf("  %s\n", plain.Line(text))
	}
}
