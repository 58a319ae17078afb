package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/fusefs"
	"github.com/qiofs/qiofs/lattice"
)

func lsCommand() *cli.Command {
	return &cli.Command{
		Name: "ls", Usage: "list a file's records", ArgsUsage: "FILE",
		UsageText: usage("ls [options] FILE", "ls propagator.scidac"),
		Flags:     slices.Concat([]cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print info.json"}}, viewFlags(), readFlags()),
		Action:    runLs,
	}
}

// A listing is the part of info.json that the table shows.
type listing struct {
	File, Container string
	Extents         lattice.Extents
	Volumes         int
	Damage          []string
	Records         []struct {
		Name, Kind, Datatype, Dtype, Checksum, Reason string
		Shape                                         lattice.Extents
		Size                                          uint64
	}
}

func runLs(c *cli.Context) error {
	flags := readFlagsOf(c, 1, 1)
	path, options := c.Args().First(), flags.tree()
	if flags.err != nil {
		return flags.err
	}
	if isDirectory(path) {
		return fmt.Errorf("%s is a directory: name one file, or use `qiofs verify` or `qiofs mount` on all of it", path)
	}
	var info bytes.Buffer
	if err := fusefs.Cat(&info, path, "info.json", options); err != nil {
		return err
	}
	var l listing
	err := json.Unmarshal(info.Bytes(), &l)
	if err == nil && c.Bool("json") {
		_, err = info.WriteTo(os.Stdout)
	} else if err == nil {
		err = l.print()
	}
	if err != nil || len(l.Damage) == 0 {
		return err
	}
	for _, damage := range l.Damage[:len(l.Damage)-1] {
		notef("%s", damage)
	}
	return exitError{exitDamaged, l.Damage[len(l.Damage)-1]}
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l listing) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %s, extents %s, %s", plain.Line(l.File), l.Container, cmp.Or(l.Extents.String(), "unknown"), count(len(l.Records), "record"))
	if l.Volumes > 1 {
		fmt.Fprintf(table, " in %d volumes", l.Volumes)
	}
	fmt.Fprintln(table, "\nRECORD\tKIND\tDATATYPE\tDTYPE\tSHAPE\tSIZE\tCHECKSUM")
	for _, r := range l.Records {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Name, r.Kind, plain.Line(cmp.Or(r.Datatype, "-")), r.Dtype,
			cmp.Or(r.Shape.String(), "scalar"), humanize.IBytes(r.Size), r.Checksum)
	}
	for _, r := range l.Records {
		if r.Reason != "" {
			fmt.Fprintf(table, "%s is opaque: %s\n", r.Name, plain.Line(r.Reason))
		}
	}
	return table.Flush()
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }
