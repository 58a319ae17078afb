package tests

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestVerifyCountsEveryFileOfADirectory(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, "mkdir all; cp good all/conf.90; cp bare all/conf.100; echo notes > all/README; echo log > all/conf.90.log")
	want := `all/conf.90: ok, 1 of 1 record verified
all/conf.100: ok, 0 of 1 record verified
  record 0 is not checked: no checksum is stored
skipped, as not lattice files: all/README, all/conf.90.log
4 files: 1 verified, 1 unchecked, 0 damaged, 2 skipped
`
	if got := commandOutput(t, dir, "verify all"); got != want {
		t.Errorf("%s\nnot\n%s", got, want)
	}
	commandMustFail(t, dir, 1, "verify all --strict", "1 file could not be checked")
	commandOutput(t, dir, "verify good --strict")

	sh(t, dir+"/all", "touch conf.110; head -c 4000 /dev/zero > conf.120; echo '<html>' > conf.130; ln -s gone conf.140; mkfifo conf.150")
	mustSay(t, commandMustFail(t, dir, 3, "verify all", "5 damaged files").stdout,
		"conf.110: damaged", "is empty", "begins with zeros", `"<html>\n"`, "leads nowhere", "9 files: 1 verified, 1 unchecked, 5 damaged, 2 skipped\n")
	var findings []struct{ File, Status string }
	must(t, json.Unmarshal([]byte(commandMustFail(t, dir, 3, "verify all --json", "2 skipped").stdout), &findings))
	if len(findings) != 7 || findings[1].Status != "ok" || findings[2].Status != "damaged" {
		t.Error(findings)
	}
	commandMustFail(t, dir, 3, "stats all", "conf.110")
	commandMustFail(t, dir, 0, "verify good --precision 32", "--precision has no effect")
}

func TestVerifySkipsGridsRandomNumbers(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, "mkdir all; qiofs convert good all/lat.10 --format nersc; sed 's/4D_SU3_GAUGE.*/RANLUX48/' all/lat.10 > all/rng.10")
	mustSay(t, commandOutput(t, dir, "verify all --strict"), "all/rng.10", "1 verified, 0 unchecked, 0 damaged, 1 skipped")
	commandMustFail(t, dir, 1, "verify all/rng.10")
	sh(t, dir, "cp all/rng.10 all/lat.20")
	commandMustFail(t, dir, 3, "verify all")
}

func TestVerifyPhysics(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	fat, spoilt := physicsLinks(), physicsLinks()
	fat[0], spoilt[5] = 2, complex(0, math.Inf(1))
	physicsILDG(t, dir+"/right", physicsLinks(), binary.BigEndian, "xlf-info", "plaquette = 0.888889")
	physicsILDG(t, dir+"/wrong", physicsLinks(), binary.BigEndian, "xlf-info", "plaquette = 0.888889",
		"scidac-record-xml", "<usqcdInfo><plaq>0.888889</plaq><linktr>0.8</linktr></usqcdInfo>")
	physicsILDG(t, dir+"/fat", fat, binary.BigEndian)
	physicsILDG(t, dir+"/infinite", spoilt, binary.BigEndian)
	physicsILDG(t, dir+"/swapped", physicsLinks(), binary.LittleEndian)
	for name, c := range map[string]struct {
		code   int
		phrase string
	}{
		"right":    {0, "plaquette 0.8888888889 (as claimed), link trace 0.8333333333 (no claim)"},
		"wrong":    {3, "scidac-record-xml claims a link trace of 0.8 where the links give 0.833333333333"},
		"fat":      {0, "warning: the links are not unitary, by up to 3"},
		"infinite": {3, "1 number is not finite"},
		"swapped":  {0, "other byte order"},
	} {
		commandOutput(t, dir, "verify "+name)
		mustSay(t, commandMustFail(t, dir, c.code, "verify --physics "+name).stdout, c.phrase)
	}
	physicsSpoil(t, dir, "good", 20000)
	mustSay(t, commandMustFail(t, dir, 3, "verify --physics good", "--salvage").stdout, "checksum")
}

func TestVerifyTestsOpenQCDByItsPlaquette(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	commandOutput(t, dir, "convert good f --format openqcd")
	mustSay(t, commandOutput(t, dir, "verify --strict f"), "1 of 1 record verified", "by its plaquette")
	physicsSpoil(t, dir, "f", 24+3) // the eighth digit of one number
	mustSay(t, commandMustFail(t, dir, 3, "verify f").stdout, "claims a plaquette of 0.888888888889")
	physicsSpoil(t, dir, "f", 24+5)
	mustSay(t, commandMustFail(t, dir, 3, "verify f").stdout, "Schrödinger")
}

func TestDiff(t *testing.T) {
	t.Parallel()
	dir, links := physicsDir(t), physicsLinks()
	links[36*(3+4*(1+2*(0+2*2)))+9*2+3*1+2] = 3e-5 + 4e-5i
	physicsILDG(t, dir+"/other", links, binary.BigEndian)
	commandOutput(t, dir, "convert good nersc --format nersc --rows 2 --float 32")
	commandOutput(t, dir, "convert good set --volumes multifile --order even-odd --grid 1,1,1,2")
	mustSay(t, commandOutput(t, dir, "diff nersc set"), "record 0: equal")
	mustSay(t, commandMustFail(t, dir, 1, "diff nersc other", "tolerance of 0").stdout, "largest difference 5e-05 at site 3,1,0,2, element [2,1,2]")
	commandOutput(t, dir, "diff set other --tolerance 5.1e-5")
	commandMustFail(t, dir, 1, "diff set other --tolerance 4.9e-5")
	for _, tolerance := range []string{"-1", "nan", "inf", "1,5"} {
		commandMustFail(t, dir, 2, "diff good good --tolerance "+tolerance, "--tolerance")
	}
	sh(t, dir, "cat bare other > two")
	commandMustFail(t, dir, 1, "diff two good", "2 records", "--record")
	commandOutput(t, dir, "diff two other --record 0001,0")
	commandMustFail(t, dir, 1, "diff two other --record 1", "no record 1")
	physicsSpoil(t, dir, "good", 20000)
	commandMustFail(t, dir, 3, "diff good good", "checksum")
}

func TestDiffOfSamples(t *testing.T) {
	t.Parallel()
	dir := shared(t, "samples/gauge")
	for _, line := range []string{
		"milc-4444.milc ../public/milc-gauge.ildg", "made-natural.milc made-sitelist.milc", "made-natural.milc made-pyquda.nersc",
		"milc-6666.milc simulateqcd-6666.nersc --tolerance 5e-7", "simulateqcd-3x3.nersc ../public/simulateqcd-gauge.ildg --tolerance 1e-15",
	} {
		commandOutput(t, dir, "diff "+line)
	}
	commandMustFail(t, dir, 1, "diff milc-6666.milc simulateqcd-6666.nersc --tolerance 1e-7")
	commandMustFail(t, dir, 1, "diff milc-4444.milc milc-4448.milc", "4,4,4,4", "4,4,4,8")
}

func TestQCDml(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sum := strings.Fields(sh(t, dir, "tail -c 36864 bare | cksum"))[0]
	mustSay(t, commandMustFail(t, dir, 0, "qcdml good", "UNKNOWN").stdout, "<dataLFN>lfn://e/good</dataLFN>", "<precision>double</precision>",
		"<field>su3gauge</field>", "<crcCheckSum>"+sum+"</crcCheckSum>", "<avePlaquette>0.8888888889</avePlaquette>")
	commandMustFail(t, dir, 0, "qcdml bare", "no LFN")
	commandMustFail(t, dir, 1, "qcdml good --lfn other", "lfn://e/good")
	commandMustFail(t, dir, 1, "qcdml bare --lfn lfn://\x1b", "not printable")

	// With an open boundary, three of every 24 plaquettes are not there, and each would have been 1.
	links := physicsLinks()
	for site := 48; site < 64; site++ {
		clear(links[36*site+27:][:9])
	}
	physicsILDG(t, dir+"/open", links, binary.BigEndian)
	sh(t, dir, "qiofs qcdml good | sed 's/UNKNOWN/Jülich/; s/$/\r/' > template")
	mustSay(t, commandMustFail(t, dir, 0, "qcdml open --template template --lfn lfn://e/open --update 7", "open").stdout,
		"<dataLFN>lfn://e/open</dataLFN>\r\n", "<name>Jülich</name>", "<update>7</update>", "<avePlaquette>0.8730158730</avePlaquette>")

	commandMustFail(t, dir, 1, "qcdml good --template bare", "the template")
	commandOutput(t, dir, "convert good nersc --format nersc")
	commandMustFail(t, dir, 1, "qcdml nersc", "convert --ildg")
	physicsSpoil(t, dir, "good", 20000)
	if r := commandMustFail(t, dir, 3, "qcdml good", "checksum"); r.stdout != "" {
		t.Error("a damaged file has a document")
	}
}

func TestQCDmlOfMILCsSample(t *testing.T) {
	t.Parallel()
	mustSay(t, commandOutput(t, shared(t, "samples/public"), "qcdml milc-gauge.ildg"),
		">4150265482<", ">0.5948501589<", ">single<", ">lfn://USQCD/MILC/test/lat.sample.l4444<")
}
