package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/qiofs/qiofs/lattice/spin"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
	"github.com/qiofs/qiofs/records/store"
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

	advice.OptionBasis:        "--basis",
	advice.OptionKappa:        "--kappa",
	advice.OptionSource:       "--source",
	advice.OptionTimeBoundary: "--time-boundary",
	advice.OptionFrom:         "--from",
	advice.OptionChromaXML:    "--xml",
	advice.OptionPack:         "--pack",
	advice.OptionUnpack:       "--unpack",
	advice.OptionParity:       "--parity",
}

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

// readingsToCompare gives --stored-basis only to the file that needs it, since one basis for both would turn nothing.
func readingsToCompare(paths []string, reading store.Options) [2]store.Options {
	own := reading
	own.StoredBasis = ""
	if reading.StoredBasis == "" {
		return [2]store.Options{own, own}
	}
	switch first, second := showsBasis(paths[0], own), showsBasis(paths[1], own); {
	case first && !second:
		return [2]store.Options{own, reading}
	case second && !first:
		return [2]store.Options{reading, own}
	}
	return [2]store.Options{reading, reading}
}

func showsBasis(path string, reading store.Options) bool {
	if path == "-" { // it can be read only once
		return false
	}
	file, err := store.Open(path, reading)
	if err != nil {
		return false // the comparison will say why
	}
	defer file.Close()
	for n := range file.NumRecords() {
		if r := file.Record(n); field.HasSpin(r.Description) {
			return r.Basis != ""
		}
	}
	return false
}
