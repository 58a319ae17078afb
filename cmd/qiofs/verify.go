package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/records/report/plain"
	"github.com/qiofs/qiofs/records/survey"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check every checksum of files, or of all files under directories", ArgsUsage: "FILE...",
		UsageText:   usage("verify [options] FILE|DIR...", "verify ensemble/ --json", "verify --physics --strict conf.100"),
		Description: "Exits 3 if any file is damaged, and otherwise 1 if any cannot be read. An openQCD file has no checksum, so its plaquette is tested.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the findings as JSON"},
			&cli.BoolFlag{Name: "physics", Usage: "also fail on a wrong stored plaquette or link trace, and on numbers that are not finite"},
			&cli.BoolFlag{Name: "strict", Usage: "also fail if anything is unchecked"},
		}, readFlags()),
		Action: runVerify,
	}
}

func runVerify(c *cli.Context) error {
	flags := readFlagsOf(c, 1, -1)
	options := survey.VerifyOptions{Read: flags.reading(), Physics: c.Bool("physics")}
	if flags.err != nil {
		return flags.err
	}
	ctx, stop := interruptible()
	defer stop()
	findings := []survey.Finding{}
	summary, err := survey.Verify(ctx, c.Args().Slice(), options, func(f survey.Finding) error {
		printNotes(f.Notes)
		if c.Bool("json") {
			findings = append(findings, f)
			return nil
		}
		return printFinding(f)
	})
	if err != nil {
		return plainInterruption(err)
	}
	summaryTo := os.Stdout
	if c.Bool("json") {
		if err := printJSON(findings); err != nil {
			return err
		}
		summaryTo = os.Stderr
	}
	if c.NArg() > 1 || isDirectory(c.Args().First()) {
		printSummary(summaryTo, summary)
	}
	return summary.Err(c.Bool("strict"))
}

func printJSON[T any](value T) error {
	text, err := plain.JSON(value)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

func printFinding(f survey.Finding) error {
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(out, "%s: %s, %d of %s verified\n", plain.Line(f.File), f.Status, f.Verified(), count(len(f.Records), "record"))
	for _, r := range f.Records {
		switch {
		case r.Status == survey.StatusUnchecked:
			fmt.Fprintf(out, "  record %d is not checked: %s\n", r.Record, plain.Line(r.Reason))
		case r.Status == survey.StatusOK && r.Reason != "":
			fmt.Fprintf(out, "  record %d: %s\n", r.Record, plain.Line(r.Reason))
		}
		if s := r.Stats; s != nil && s.Gauge != nil && s.NotFinite == 0 && len(s.Mismatches) == 0 {
			fmt.Fprintf(out, "  record %d: plaquette %.10g (%s), link trace %.10g (%s)\n", r.Record,
				s.Gauge.Plaquette, claimWord(s.ClaimedPlaquette), s.Gauge.LinkTrace, claimWord(s.ClaimedLinkTrace))
		}
		for _, warning := range r.Warnings {
			fmt.Fprintf(out, "  record %d: warning: %s\n", r.Record, plain.Line(warning))
		}
	}
	for _, text := range f.Errors {
		fmt.Fprintf(out, "  %s\n", plain.Line(text))
	}
	return out.Flush()
}

func claimWord(claim *float64) string {
	if claim == nil {
		return "no claim"
	}
	return "as claimed"
}

func printSummary(out io.Writer, s survey.VerifySummary) {
	if len(s.Skipped) > 0 {
		fmt.Fprintln(out, plain.Line(skippedFiles(s.Skipped)))
	}
	fmt.Fprintf(out, "%s: %d verified, %d unchecked, %d damaged, %d skipped",
		count(s.Verified+s.Unchecked+s.Damaged+s.Unreadable+len(s.Skipped), "file"), s.Verified, s.Unchecked, s.Damaged, len(s.Skipped))
	if s.Unreadable > 0 {
		fmt.Fprintf(out, ", %d unreadable", s.Unreadable)
	}
	fmt.Fprintln(out)
}

// skippedFiles names only the first few, since a directory may hold thousands of logs.
func skippedFiles(paths []string) string {
	const named = 5
	text := "skipped, as not lattice files: " + strings.Join(paths[:min(named, len(paths))], ", ")
	if len(paths) > named {
		text += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return text
}
