package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/help"
	"github.com/qiofs/qiofs/records/physics"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check every checksum of files, or of all files under directories and archives", ArgsUsage: "FILE...",
		UsageText: usage("verify [options] FILE|DIR...", "verify ensemble.tar.gz --quiet", "verify --physics --strict conf.100",
			"verify ensemble/ --write-manifest SHA256SUMS"),
		Description: "Exits 3 if any file is damaged, and otherwise 1 if any cannot be read or a job is still writing it. " +
			"A file with no checksum is tested by its stored plaquette, and an ILDG file also against the QCDml document beside it.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "physics", Usage: "also fail on a wrong stored plaquette or link trace, and on numbers that are not finite; name duplicates"},
			&cli.BoolFlag{Name: "strict", Usage: "also fail if anything is unchecked"},
			&cli.StringFlag{Name: "manifest", TakesFile: true, Usage: "also fail if a file that the manifest `FILE` lists is missing or changed, and name new ones"},
			&cli.StringFlag{Name: "write-manifest", TakesFile: true, Usage: "record the directory's files in `FILE`, as sha256sum does"},
			shareFlag(),
		}, help.Grouped(groupOutput,
			&cli.BoolFlag{Name: "json", Usage: "print the findings as JSON"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print only the names of the bad files"},
		), readFlags()),
		Action: runVerify,
	}
}

func runVerify(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	options := survey.Options{Task: survey.Verify, Read: flags.reading(), Share: flags.share()}
	if c.Bool("physics") {
		options.Task = survey.VerifyPhysics
	}
	ctx, stop := console.Interruptible()
	defer stop()
	if err := addManifests(ctx, flags, &options); err != nil {
		return err
	}
	out := verifyOutput{json: c.Bool("json"), quiet: c.Bool("quiet"), strict: c.Bool("strict"), kept: []survey.Result{}}
	if out.quiet {
		ctx = report.To(ctx, report.Listener{Note: func(string) {}})
	}
	tally, err := survey.Run(ctx, c.Args().Slice(), options, out.add)
	if out.json {
		err = cmp.Or(err, console.JSON(out.kept))
	}
	if err != nil {
		return err
	}
	justOneFile := c.NArg() == 1 && out.count == 1 && out.first == c.Args().First()
	if !out.quiet && (!justOneFile || len(tally.Skipped) > 0) {
		out.printSummary(tally, options.Share)
	}
	return saveManifest(c.String("write-manifest"), out.quiet, tally, tally.Err(out.strict))
}

// lastOf prints err if there is also a verdict on the files, which decides the exit code.
func lastOf(err, verdict error) error {
	if err != nil && verdict != nil {
		console.PrintError(err)
	}
	return cmp.Or(verdict, err)
}

// A verifyOutput prints the results as they come, or keeps them for one JSON document.
type verifyOutput struct {
	json, quiet, strict bool

	kept  []survey.Result
	bad   map[string][]string // paths, by what is wrong
	first string
	count int
}

func (o *verifyOutput) add(r survey.Result) error {
	if o.count++; o.count == 1 {
		o.first, o.bad = r.File, map[string][]string{}
	}
	if r.IsBad(o.strict) {
		o.bad[faultOf(r)] = append(o.bad[faultOf(r)], r.File)
	} else if o.quiet {
		return nil
	}
	if o.json {
		o.kept = append(o.kept, r)
		return nil
	}
	console.ClearProgress()
	if o.quiet {
		console.Notes(r.Errors...)
		_, err := fmt.Println(plain.Line(r.File))
		return err
	}
	return printResult(r)
}

func faultOf(r survey.Result) string {
	switch {
	case r.Unchecked():
		return "unchecked"
	case r.Status == survey.StatusError:
		return "unreadable"
	}
	return string(r.Status)
}

func printResult(result survey.Result) error {
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(out, "%s: %s, %d of %s verified\n", plain.Line(result.File), result.Status, result.Verified(), count(len(result.Records), "record"))
	for _, r := range result.Records {
		switch {
		case r.Status == survey.StatusUnchecked:
			fmt.Fprintf(out, "  record %d is not checked: %s\n", r.Record, plain.Line(r.Reason))
		case r.Status == survey.StatusOK && r.Reason != "":
			fmt.Fprintf(out, "  record %d: %s\n", r.Record, plain.Line(r.Reason))
		}
		if s := r.Stats; s != nil && s.Gauge != nil && meetsItsClaims(s) {
			fmt.Fprintf(out, "  record %d: plaquette %.10g (%s), link trace %.10g (%s)\n", r.Record,
				s.Gauge.Plaquette, claimWord(s.ClaimedPlaquette), s.Gauge.LinkTrace, claimWord(s.ClaimedLinkTrace))
		}
		for _, warning := range r.Warnings {
			fmt.Fprintf(out, "  record %d: warning: %s\n", r.Record, plain.Line(warning))
		}
	}
	if result.Document != "" {
		fmt.Fprintf(out, "  it agrees with %s\n", plain.Line(result.Document))
	}
	for _, text := range result.Errors {
		fmt.Fprintf(out, "  %s\n", plain.Line(text))
	}
	return out.Flush()
}

func meetsItsClaims(s *physics.Stats) bool {
	return s.NotFinite == 0 && len(s.Mismatches) == 0 && s.Untested == ""
}

func claimWord(claim *float64) string {
	if claim == nil {
		return "no claim"
	}
	return "as claimed"
}

func (o *verifyOutput) printSummary(t *survey.Tally, share survey.Share) {
	var lines []string
	if len(t.Skipped) > 0 {
		lines = append(lines, skippedFiles(t.Skipped))
	}
	if len(t.New) > 0 {
		line := "new, as the manifest does not list them: " + strings.Join(t.New, ", ")
		if o.json { // which has no place for them
			console.Notes(line)
		} else {
			lines = append(lines, line)
		}
	}
	for _, fault := range []string{"unchecked", "unfinished", "unreadable", "damaged"} {
		if len(o.bad[fault]) > 0 {
			lines = append(lines, fault+": "+strings.Join(o.bad[fault], ", "))
		}
	}
	counts := fmt.Sprintf("%s: %d verified, %d unchecked, %d damaged, %d skipped", count(t.Files(), "file"), t.Verified, t.Unchecked, t.Damaged, len(t.Skipped))
	if t.Unreadable > 0 {
		counts += fmt.Sprintf(", %d unreadable", t.Unreadable)
	}
	if t.Unfinished > 0 {
		counts += fmt.Sprintf(", %d unfinished", t.Unfinished)
	}
	if share.IsPart() {
		counts += fmt.Sprintf(" (the share of process %d of %d)", share.Node, share.Nodes)
	}
	console.Closing(append(lines, counts), o.json)
}

func skippedFiles(paths []string) string {
	return "skipped, as not lattice files: " + survey.Few(paths)
}
