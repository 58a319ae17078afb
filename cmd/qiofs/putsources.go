package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/store"
)

// inputs reads put's sources, and the flags that describe them.
func (r *flagReader) inputs() []ingest.Input {
	if r.err != nil {
		return nil
	}
	sources := r.c.Args().Tail()
	model := ingest.Input{Description: r.site(), View: r.writtenView(), BinX: r.text("binx"), XML: r.text("xml")}
	if stored := r.basis("stored-basis"); model.View.Basis == "" && field.BasisNote(field.Description{Basis: stored}, model.View) != "" {
		console.Notef("the layout %s changes only the order, so the input is taken to be in the %s basis. If it is not, add --basis", model.View.Layout, stored)
	}
	inputs := make([]ingest.Input, len(sources))
	for i, source := range sources {
		inputs[i] = model
		inputs[i].Path = source
		if source == "-" {
			inputs[i].Path, inputs[i].Reader = "standard input", os.Stdin
		}
	}
	switch first := slices.Index(sources, "-"); {
	case first >= 0 && slices.Contains(sources[first+1:], "-"):
		r.fail("standard input can give only one record, but - is there twice")
	case first >= 0 && console.IsTerminal(os.Stdin):
		r.fail("standard input is a terminal: send the data through a pipe, or with <")
	default:
		r.noteNeedlessFlags(sources)
	}
	return inputs
}

// noteNeedlessFlags speaks of flags that describe no source.
func (r *flagReader) noteNeedlessFlags(sources []string) {
	c := r.c
	describing := append(namesOf(siteFlags()), "byte-order", "float")
	arranging := slices.DeleteFunc(namesOf(viewFlags()), func(name string) bool { return slices.Contains(describing, name) })
	if !slices.ContainsFunc(slices.Concat(describing, arranging, []string{"binx"}), c.IsSet) {
		return
	}
	var bare, array bool
	for _, source := range sources {
		if info, err := os.Stat(source); source == "-" || err != nil || !info.IsDir() {
			isArray := strings.EqualFold(filepath.Ext(source), ".npy")
			bare, array = bare || !isArray, array || isArray
		}
	}
	switch {
	case !bare:
		noteUnused(c, "a folder or an .npy file describes itself, and is stored in its own precision", append(describing, "binx")...)
	case c.IsSet("binx"):
		noteUnused(c, "--binx describes the bytes", describing...)
	default:
		return
	}
	if !array && !c.IsSet("volumes") && !c.IsSet("file-order") {
		noteUnused(c, "the BinX gives the order of sites", arranging...)
	}
}

func namesOf(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		names = append(names, flag.Names()[0])
	}
	return names
}

// text reads the file that a flag names. It returns nil if the flag is not given.
func (r *flagReader) text(name string) []byte {
	if !r.c.IsSet(name) || r.err != nil {
		return nil
	}
	text, err := readText(r.c.String(name))
	if err != nil {
		r.err = fmt.Errorf("--%s: %w", name, err)
	}
	return text
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, store.MaxText+1))
	if len(text) > store.MaxText {
		return nil, fmt.Errorf("%s is longer than the limit of 64 MiB for metadata", path)
	}
	return text, err
}
