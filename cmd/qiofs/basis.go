package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/survey"
)

var fermionAdvice = advice.Wording{
	advice.GiveStoredBasis:  "add --stored-basis",
	advice.AskForBasis:      "add --basis",
	advice.GiveKappa:        "add --kappa",
	advice.GiveTimeBoundary: "add --time-boundary periodic or antiperiodic",
	advice.GiveSource:       "add --source X,Y,Z,T",
	advice.GiveOrigin:       "add --from CODE",
	advice.GiveChromaXML:    "add --xml FILE",
	advice.GiveParity:       "add --parity even or odd",
	advice.ConvertForCode:   "use `qiofs convert --for CODE`",
	advice.ChooseVectors:    "choose with --records",
}

func init() { advice.Reword(fermionAdvice) }

func basisFlag() cli.Flag {
	return &cli.StringFlag{Name: "basis", DefaultText: "as stored", Usage: "gamma `BASIS` of fermions and propagators in a payload: " + listOfBases()}
}

func storedBasisFlag() cli.Flag {
	return &cli.StringFlag{Name: "stored-basis", DefaultText: "that of the file's writer", Usage: "gamma `BASIS` in the file: " + listOfBases()}
}

func listOfBases() string {
	names := spin.Bases()
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// basis reads one of the two flags.
func (r *flagReader) basis(flag string) string {
	name, err := spin.Parse(r.c.String(flag))
	if err != nil || name == "" && r.c.IsSet(flag) {
		r.fail("--%s: expected %s, found %q", flag, listOfBases(), r.c.String(flag))
		return ""
	}
	return name
}

// A basisSummary is what ls says of bases: a line for all the records that have one for the same reason.
type basisSummary struct{ groups []basisGroup }

type basisGroup struct {
	text, first, last string
	records           int
}

func (s *basisSummary) add(r survey.RecordInfo) {
	if r.BasisReason == "" {
		return
	}
	text := cmp.Or(r.Basis, "unknown") + ", since " + r.BasisReason
	at := slices.IndexFunc(s.groups, func(g basisGroup) bool { return g.text == text })
	if at < 0 {
		at, s.groups = len(s.groups), append(s.groups, basisGroup{text: text, first: r.Name})
	}
	s.groups[at].last = r.Name
	s.groups[at].records++
}

func (s *basisSummary) print(out io.Writer) {
	for _, g := range s.groups {
		records := "record " + g.first
		if g.records > 1 {
			records = fmt.Sprintf("%d records from %s to %s", g.records, g.first, g.last)
		}
		fmt.Fprintf(out, "gamma basis of %s: %s\n", records, g.text)
	}
}
