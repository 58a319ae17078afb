package tests

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func TestStatsOfAKnownField(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	row := physicsStats(t, dir, "good", "--per-t")[0]
	for want, got := range map[float64]*float64{8.0 / 9: row.Plaquette, 7.0 / 9: row.Spatial, 1: row.Temporal, 5.0 / 6: row.LinkTrace, 0: row.Unitarity, 768: row.Norm2} {
		physicsNear(t, "a number", got, want, 1e-15)
	}
	if row.ClaimedPlaquette != nil || !reflect.DeepEqual(row.SliceNorms, []float64{192, 192, 192, 192}) {
		t.Errorf("%+v", row)
	}
	mustSay(t, commandOutput(t, dir, "stats good --per-t"), "PLAQUETTE", "0.8888888889", "0.8333333333", "good  0       3  192\n")
	mustSay(t, commandOutput(t, dir, "stats good --per-t --tsv"), "file\trecord\tt\tnorm2\ngood\t0\t0\t192\n")

	physicsSpoil(t, dir, "good", 20000)
	r := commandMustFail(t, dir, 3, "stats good bare", "checksum")
	if strings.Contains(r.stdout, "good") || !strings.Contains(r.stdout, "bare") {
		t.Errorf("expected a row for bare alone:\n%s", r.stdout)
	}
	commandOutput(t, dir, "stats good --no-verify")
	commandMustFail(t, dir, 2, "stats bare --tsv --json", "one of")
}

func TestStatsOfLinksUnderAnyLabel(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	frames := readFramesOf(read(t, dir, "bare"))
	format, data := frames[0].data, frames[1]
	readWriteFrames(t, dir+"/none", data)
	physicsNear(t, "with no label", physicsStats(t, dir, "none", "--dims", "4,2,2,4", "--precision", "64")[0].Plaquette, 8.0/9, 1e-15)
	for label, name := range map[string]string{"su3gauge_fat": "su3gauge_fat", "su2gauge": "su3gauge"} {
		readWriteFrames(t, dir+"/"+label, readFrame{"ildg-format", strings.Replace(format, "su3gauge", label, 1)}, data)
		physicsNear(t, label, physicsStats(t, dir, label)[0].Plaquette, 8.0/9, 1e-15)
		mustSay(t, commandOutput(t, dir, "qcdml "+label), "<field>"+name+"</field>", "0.8888888889")
	}
}

func TestStatsOnAMount(t *testing.T) {
	t.Parallel()
	// A mount tells the size beforehand, so this file is made to give long messages.
	dir := workDir(t)
	file := dir + "/f"
	physicsILDG(t, dir+"/bare", physicsLinks(), binary.BigEndian)
	commandOutput(t, dir, "convert bare right --format nersc")
	must(t, os.WriteFile(file, bytes.ReplaceAll(read(t, dir, "right"), []byte("E = 0.8"), []byte("E = 0.7")), 0o644))
	var row physicsRow
	must(t, json.Unmarshal(read(t, mount(t, dir, file, "mnt"), "stats/0000.json"), &row))
	want := physicsStats(t, dir, file, "--per-t")[0]
	row.File = want.File
	if !reflect.DeepEqual(row, want) || len(row.Mismatches) != 1 {
		t.Errorf("%+v, not %+v", row, want)
	}
}

func TestStatsOfAnEnsemble(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `mkdir all; for n in 100 90 1000; do cp good "all/c<.$n"; done; echo notes > all/README; cp good =1+1; cp good 0010; cp good 9; cp good $'a\tb'`)
	var names []string
	for line := range strings.Lines(run(t, dir, qiofs, "stats", "--tsv", "all", "=1+1", "0010", "9", "a\tb")) {
		names = append(names, strings.Split(line, "\t")[0])
	}
	if got := strings.Join(names, " "); got != `file ./9 ./0010 ./=1+1 a\tb all/c<.90 all/c<.100 all/c<.1000` {
		t.Error(got)
	}
	for name, start := range map[string]string{"p.svg": "<?xml", "p.PNG": "\x89PNG", "p.pdf": "%PDF"} {
		commandMustFail(t, dir, 0, "stats all --plot "+name, "all/README")
		if !bytes.HasPrefix(read(t, dir, name), []byte(start)) {
			t.Errorf("%s does not begin with %q", name, start)
		}
	}
	must(t, xml.Unmarshal(read(t, dir, "p.svg"), new(struct{})))
	mustSay(t, string(read(t, dir, "p.svg")), "configuration number", ">1000<", "c&lt;.*")
	commandMustFail(t, dir, 0, "stats good --plot p.svg", "no configuration number")
	commandOutput(t, dir, "stats good --per-t --plot p.svg")
	mustSay(t, string(read(t, dir, "p.svg")), ">1e2<", ">1e3<")
	commandMustFail(t, dir, 2, "stats all --plot good", ".svg")
	commandMustFail(t, dir, 1, "stats all --plot nowhere/p.svg", "no directory")
}

func TestStatsReadsTheClaimsInLIMEFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, c := range []struct {
		frame, text      string
		plaquette, trace float64 // 0 is no claim
	}{
		{"xlf-info", "plaquette = 0.888888888889\r\n trajectory nr = 4", 8.0 / 9, 0},
		{"bqcd-plaquette", " 0.888888889D+00\n", 8.0 / 9, 0},
		{"scidac-record-xml", "<usqcdInfo><plaq>0.888889</plaq><linktr>0.833333</linktr></usqcdInfo>", 8.0 / 9, 5.0 / 6},
		{"scidac-file-xml", "<usqcdInfo><plaq>0.888889</plaq><linktr/></usqcdInfo>", 8.0 / 9, 0},
		{"scidac-record-xml", "<usqcdInfo><plaq>0</plaq><linktr>0</linktr></usqcdInfo>", 0, 0},
		{"scidac-record-xml", "<usqcdInfo><plaq/><info>gauge.ssplaq = 2.333333\ngauge.stplaq = 3\ngauge.nersc_linktr = 0.833333</info></usqcdInfo>", 8.0 / 9, 5.0 / 6},
		{"scidac-record-xml", "<NERSC><w_plaq>0.888889</w_plaq><link>0.833333</link></NERSC>", 8.0 / 9, 5.0 / 6},
		{"scidac-record-xml", "<mine><plaq>17</plaq><link>3</link></mine>", 0, 0},
	} {
		physicsILDG(t, dir+"/f", physicsLinks(), binary.BigEndian, c.frame, c.text)
		row := physicsStats(t, dir, "f")[0]
		for i, got := range []*float64{row.ClaimedPlaquette, row.ClaimedLinkTrace} {
			if want := []float64{c.plaquette, c.trace}[i]; want != 0 {
				physicsNear(t, c.text, got, want, 1e-6)
			} else if got != nil {
				t.Errorf("%s claims %v", c.text, *got)
			}
		}
	}
}

func TestStatsOfTheSamplesMatchTheirClaims(t *testing.T) {
	t.Parallel()
	dir := shared(t, "samples/gauge")
	table, err := os.ReadFile(dir + "/SOURCES.tsv")
	must(t, err)
	explanations := map[string]string{"simulateqcd-smeared.nersc": "smeared", "cl2qcd-sum.ildg": "6 × volume", "made-pyquda-swapped.openqcd": "PyQUDA"}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		name, format := cells[0], cells[5]
		if strings.HasSuffix(name, ".info") {
			continue
		}
		if strings.Contains(line, "MISMATCH") && !strings.Contains(name, "smeared") { // the data shows the cause
			r := commandMustFail(t, dir, 0, "verify --physics "+name)
			mustSay(t, r.stdout+r.stderr, explanations[name], "0.57")
			continue
		} else if strings.Contains(line, "MISMATCH") {
			r := commandMustFail(t, dir, 3, "verify --physics "+name)
			mustSay(t, strings.ReplaceAll(r.stdout, name, ""), "need not be damage", explanations[name])
			mustSay(t, commandMustFail(t, dir, 0, "stats "+name, "need not be damage").stdout, "MISMATCH")
			continue
		}
		commandOutput(t, dir, "verify --physics --strict "+name)
		row := physicsStats(t, dir, name)[0]
		physicsNear(t, name+"'s unitarity", row.Unitarity, 0, 1e-5)
		for i, numbers := range [][2]*float64{{row.Plaquette, row.ClaimedPlaquette}, {row.LinkTrace, row.ClaimedLinkTrace}} {
			words, want := strings.Fields(cells[7+i]), 0.0
			for _, word := range words {
				number, err := strconv.ParseFloat(word, 64)
				must(t, err)
				want += number / float64(len(words))
			}
			if i == 0 && !strings.HasPrefix(format, "NERSC") {
				want /= 3
			}
			if len(words) > 0 {
				physicsNear(t, name+"'s measurement", numbers[0], want, 1e-6)
				physicsNear(t, name+"'s claim", numbers[1], want, 1e-12)
			}
		}
	}
	// openQCD's reader wants this much.
	row := physicsStats(t, dir, "periodic.openqcd")[0]
	physicsNear(t, "openQCD's plaquette", row.Plaquette, 1.7728452591756048/3, 1e-15)
	for name, want := range map[string]float64{"made-grid-nc3-full32.ildg": 0.999978, "made-grid-nc3-reduced64.ildg": 0.999978, "../grid/grid-gauge.ildg": 0.0214266, "../public/tmlqcd-unit-gauge.lime": 1} {
		row := physicsStats(t, dir, name)[0]
		physicsNear(t, name, row.ClaimedPlaquette, want, 0)
		physicsNear(t, name, row.Plaquette, want, 1e-6)
	}
	commandOutput(t, dir, "verify --physics ../public ../grid ../reference")
}

func TestStatsSpellsWhatIsNotFiniteAsNull(t *testing.T) {
	t.Parallel()
	dir, links := t.TempDir(), physicsLinks()
	links[0] = complex(math.NaN(), 0)
	physicsILDG(t, dir+"/f", links, binary.BigEndian)
	if row := physicsStats(t, dir, "f")[0]; row.Plaquette != nil || row.Unitarity != nil || row.NotFinite != 1 || *row.Norm2 != 767 {
		t.Errorf("%+v", row)
	}
	commandMustFail(t, dir, 1, "stats f --plot p.svg", "nothing is drawn")
}
