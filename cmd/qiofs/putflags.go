package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/records/convert"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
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

// makingFlags returns those that are given of the flags that may make the file.
func (r *flagReader) makingFlags() []string {
	return slices.DeleteFunc([]string{"create", "append", "overwrite"}, func(name string) bool { return !r.c.Bool(name) })
}

// checkPutMode refuses flags that belong to another way of using put.
func (r *flagReader) checkPutMode() {
	c, making := r.c, r.makingFlags()
	switch inJob := c.IsSet("job"); {
	case c.Args().First() == "-":
		r.fail("FILE comes first, and cannot be standard output")
	case inJob && c.String("job") == "":
		r.fail("--job: expected a name, found none")
	case inJob && !c.IsSet("node"):
		r.fail("--job needs --node: a number, or auto")
	case inJob && c.IsSet("replace"):
		r.fail("a job can only append: leave out --replace, and use `qiofs rm` afterwards")
	case !inJob && c.IsSet("node"):
		r.fail("--node needs --job, which names the record that the nodes write together")
	case !inJob && c.IsSet("mix-launches"):
		r.fail("--mix-launches needs --job")
	case (inJob || c.IsSet("replace")) && c.NArg() > 2:
		r.fail("--job and --replace write one record, but %d sources are given", c.NArg()-1)
	case c.Bool("append") && len(making) > 1:
		r.fail("give only one of --create, --append and --overwrite")
	case len(making) > 0 && c.IsSet("replace"):
		r.fail("a new file has no record to replace: give --%s or --replace", making[0])
	case len(making) == 0 && c.IsSet("file-xml"):
		r.fail("--file-xml needs --create")
	}
}

func (r *flagReader) putOptions() ingest.PutOptions {
	c, p := r.c, r.packaging()
	if len(r.makingFlags()) > 0 {
		r.followEnding(&p)
		if err := p.Validate(); err != nil {
			r.fail("%v", err)
		}
	} else {
		// The library refuses other choices that the file does not match, but cannot tell a default from none.
		for name, isDefault := range map[string]bool{"container": p.Container == packing.LIME, "volumes": p.Volumes == packing.SingleFile, "file-order": !p.Native} {
			if isDefault {
				noteUnused(c, "a file keeps its packaging", name)
			}
		}
	}
	return ingest.PutOptions{
		Create: c.Bool("create"), Append: c.Bool("append"), Overwrite: c.Bool("overwrite"), Extents: r.extents("dims"),
		FileXML: r.text("file-xml"), Packaging: p, StoredBasis: r.basis("stored-basis"), Plaquette: r.plaquette(), Unguarded: c.Bool("no-verify"),
	}
}

// followEnding gives a new file the format that its name promises, unless --container says otherwise.
func (r *flagReader) followEnding(p *packing.Packaging) {
	path := r.c.Args().First()
	switch format, ildg, err := convert.PromisedBy(path); {
	case ildg && p.Container == packing.LIME:
		p.ILDG = true
	case r.c.IsSet("container"):
	case format == packing.DIME.String() && !p.WantsILDG():
		p.Container = packing.DIME
	case err != nil:
		r.fail("%s: its ending promises a format that qiofs does not write: name it .scidac or .ildg, or give --container", path)
	case r.otherFormat() != "":
		r.checkOtherFormat(format)
	}
}

func (r *flagReader) plaquette() *float64 {
	if !r.c.IsSet("plaquette") {
		return nil
	}
	return new(r.number("plaquette", math.Inf(-1), "a number"))
}
