package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestCommandConvertAndBack(t *testing.T) {
	for flags, files := range map[string]string{
		"": "out", "--format dime": "out", "--format dime --chunk 4KiB": "out",
		"--format dime --file-order native --order even-odd --grid 1,3,1,2": "out",
		"--volumes multifile --order even-odd --grid 1,1,1,2":               "out.vol0000 out.vol0001",
		"--volumes partfile --grid 1,3,1,1":                                 "out.vol0000 out.vol0001 out.vol0002",
	} {
		dir := readWithFixture(t, t.TempDir())
		r := commandMustFail(t, dir, 0, "convert f.scidac out "+flags)
		readMustEqual(t, "output away from a terminal", r.stdout+r.stderr, "")
		readMustList(t, dir, "f.scidac "+files)
		commandMustFail(t, dir, 1, "convert f.scidac out "+flags, "exists")
		commandOutput(t, dir, "convert out back")
		readMustEqual(t, flags, read(t, dir, "back"), read(t, dir, "f.scidac"))
		// A pattern names every volume, and means the set once.
		commandOutput(t, dir, "convert "+files+" globbed")
		readMustEqual(t, files, read(t, dir, "globbed"), read(t, dir, "f.scidac"))
		readMustEqual(t, "rows of stats", fmt.Sprint(len(physicsStats(t, dir, strings.Fields(files)...))), "3")
	}
}

func TestCommandConvertToILDG(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	readWriteFrames(t, dir+"/bare", readFrame{"xlf-info", "trajectory nr = 1"},
		readFrame{"ildg-format", "<ildgFormat><field>su3gauge</field><precision>64</precision><lx>4</lx><ly>6</ly><lz>2</lz><lt>8</lt></ildgFormat>"},
		readFrame{"ildg-binary-data", string(readLexGauge(binary.BigEndian))})
	commandMustFail(t, dir, 0, "convert bare out --lfn lfn://here/100", "no checksum")
	found := map[string]string{}
	for _, f := range readFramesOf(read(t, dir, "out")) {
		found[f.kind] = f.data
	}
	readMustEqual(t, "another program's record", found["xlf-info"], "trajectory nr = 1")
	mustSay(t, found["ildg-format"], "su3gauge", "<ly>6</ly>", "<precision>64<")
	mustSay(t, found["ildg-data-lfn"], "lfn://here/100")
	readMustEqual(t, "payload", found["ildg-binary-data"], readLexGauge(binary.BigEndian))
	mustSay(t, commandOutput(t, dir, "verify out"), "1 of 1")
	commandOutput(t, dir, "convert f.scidac f.ildg --ildg")
	mustSay(t, string(read(t, dir, "f.ildg")), "ildg-binary-data", "scidac-binary-data")
}

func TestCommandConvertSaysWhyExtentsDoNotHelp(t *testing.T) {
	dir := t.TempDir()
	commandMustFail(t, dir, 1, "convert "+shared(t, "samples/dime/qio-2003.dime")+" out --dims 4,4,4,4 --precision 32", "first QIO")
	readMustList(t, dir, "")
}

func TestCommandConvertSalvage(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	readSpoil(t, dir, "f.scidac", "bad")
	sh(t, dir, "head -c -2000 f.scidac > cut")
	commandMustFail(t, dir, 3, "convert bad out", "record 0", "--salvage")
	commandMustFail(t, dir, 3, "convert cut out --volumes partfile --grid 1,1,1,2", "ends early", "--salvage")
	readMustList(t, dir, "bad cut f.scidac")
	commandMustFail(t, dir, 0, "convert bad rest --salvage", "record 0")
	commandMustFail(t, dir, 0, "convert cut start --salvage", "ends early")
	mustSay(t, commandOutput(t, dir, "verify rest start"), "rest: ok, 2 of 2", "start: ok, 1 of 1")
	readMustEqual(t, "a saved record", commandOutput(t, dir, "cat rest npy/0000.npy"), commandOutput(t, dir, "cat f.scidac npy/0001.npy"))
}

func TestCommandConvertSalvagePastABrokenHeader(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	data := read(t, dir, "f.scidac")
	data[bytes.Index(data, []byte("scidac-binary-data"))-16] ^= 0xff
	must(t, os.WriteFile(dir+"/broken", data, 0o644))
	commandMustFail(t, dir, 0, "convert broken rest --salvage", "magic")
	commandOutput(t, dir, "convert f.scidac want --records 1-2")
	readMustEqual(t, "the records after the break", read(t, dir, "rest"), read(t, dir, "want"))

	// A cut that takes only the last checksum leaves a record that nothing vouches for.
	data = read(t, dir, "f.scidac")
	must(t, os.WriteFile(dir+"/broken", data[:bytes.LastIndex(data, []byte("scidac-checksum"))-16], 0o644))
	commandMustFail(t, dir, 0, "convert broken sure --salvage", "left out", "record 2")
	commandMustFail(t, dir, 0, "convert broken all --salvage --no-verify", "unverified")
	mustSay(t, commandOutput(t, dir, "verify sure all"), "sure: ok, 2 of 2", "all: ok, 3 of 3")

	data[0] ^= 0xff
	must(t, os.WriteFile(dir+"/broken", data, 0o644))
	commandMustFail(t, dir, 3, "convert broken headless --salvage", "--dims")

	commandOutput(t, dir, "convert f.scidac one --records 0")
	readSpoil(t, dir, "one", "bad")
	for _, flags := range []string{"", "--format nersc"} {
		commandMustFail(t, dir, 3, "convert bad nothing --salvage "+flags, "checksum", "no record is intact")
	}
	readMustList(t, dir, "all bad broken f.scidac one rest sure want")
}

func TestCommandConvertPicksAndJoins(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	commandOutput(t, dir, "convert f.scidac first --records 0000")
	commandOutput(t, dir, "convert f.scidac others --records 2,1 --format dime")
	commandOutput(t, dir, "convert first others joined --records 0,2,1")
	readMustEqual(t, "taken apart and joined", read(t, dir, "joined"), read(t, dir, "f.scidac"))
	commandMustFail(t, dir, 1, "convert first others out --records 1-3", "record 3")

	readWriteFrames(t, dir+"/small", readFrame{"ildg-format", "<precision>32</precision><lx>1</lx><ly>1</ly><lz>1</lz><lt>1</lt>"},
		readFrame{"ildg-binary-data", string(make([]byte, 288))})
	commandMustFail(t, dir, 1, "convert first small out", "small: record 0", "4,6,2,8", "1,1,1,1")

	// MILC's mark on a file changes the meaning of all its records.
	frames := readFramesOf(read(t, dir, "first"))
	frames[1].data = "<eigenvectors><format>Packed</format></eigenvectors>"
	readWriteFrames(t, dir+"/packed", frames...)
	commandMustFail(t, dir, 1, "convert packed others out", "one parity")

	// More inputs than the process may have descriptors.
	sh(t, dir, "ulimit -n 64; qiofs convert $(yes others | head -100 || true) many --records 199,0-198")
	mustSay(t, commandOutput(t, dir, "verify many"), "200 of 200")
}

func TestCommandConvertKeepsOtherProgramsRecords(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	spinors := readFrame{"scidac-binary-data", string(make([]byte, 16*192))}
	foreign := []readFrame{
		{"propagator-type", "DiracFermion_Source_Sink_Pairs"}, {"inverter-info", "\x00\xff odd bytes"},
		{"etmc-propagator-format", "<etmcFormat><field>diracFermion</field><precision>64</precision><lx>2</lx><ly>2</ly><lz>2</lz><lt>2</lt></etmcFormat>"},
		{"remark", "at the end"},
	}
	readWriteFrames(t, dir+"/in", foreign[0], foreign[1], foreign[2], spinors, spinors, foreign[3])
	foreignIn := func(name string) string {
		return fmt.Sprintf("%q", slices.DeleteFunc(readFramesOf(read(t, dir, name)), func(f readFrame) bool { return strings.HasPrefix(f.kind, "scidac-") }))
	}
	commandOutput(t, dir, "convert in dime --format dime")
	commandOutput(t, dir, "convert dime out")
	readMustEqual(t, "kept", foreignIn("out"), fmt.Sprintf("%q", foreign))
	commandOutput(t, dir, "convert in single --float 32")
	readMustEqual(t, "kept, with a true precision", foreignIn("single"), strings.Replace(foreignIn("out"), ">64<", ">32<", 1))
	commandOutput(t, dir, "verify --strict out single")
	commandMustFail(t, dir, 0, "convert in sink --records 1", "not kept", "propagator-type")
}

func TestCommandConvertWarnsOfReadersThatCannotCope(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commandMustFail(t, dir, 0, "convert "+shared(t, "samples/grid/grid-odd-sites.scidac")+" half", "QIO library cannot", "Grid's")
	commandMustFail(t, dir, 0, "convert "+shared(t, "samples/grid/grid-fields.scidac")+" fields --float 32", "Grid's")
	commandOutput(t, dir, "verify --strict half fields")
	r := commandMustFail(t, dir, 0, "convert "+shared(t, "samples/grid/grid-gauge.ildg")+" ildg")
	readMustEqual(t, "notes on Grid's ILDG", r.stderr, "")
}

func TestCommandProgressOnATerminal(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	mustSay(t, commandOnTerminal(t, dir, "qiofs convert f.scidac converted"), "converted", "%")
	mustSay(t, commandOnTerminal(t, dir, "qiofs bake f.scidac 0 baked"), "baked", "%")
}

func TestCommandInterruptLeavesNothing(t *testing.T) {
	for _, line := range []string{"convert in out/new", "convert in out/new --type gauge --format nersc", "convert in out/new --volumes partfile --grid 1,1,1,2", "bake in 0 out/new"} {
		dir := t.TempDir()
		must(t, os.Mkdir(dir+"/out", 0o755))
		// The input is a hole, large enough that the signal comes long before the end.
		const size = 32 * 32 * 32 * 64 * 576
		readWriteFrames(t, dir+"/in", readFrame{"ildg-binary-data", ""})
		header := read(t, dir, "in")
		binary.BigEndian.PutUint64(header[8:], size)
		must(t, os.WriteFile(dir+"/in", header, 0o644))
		must(t, os.Truncate(dir+"/in", int64(len(header))+size))

		work := commandStart(t, dir, qiofs, strings.Fields(line+" --dims 32,32,32,64 --precision 64")...)
		eventually(t, "the output to be begun", func() bool {
			begun, _ := filepath.Glob(dir + "/out/*")
			return len(begun) > 0
		})
		must(t, work.Process.Signal(syscall.SIGINT))
		readMustEqual(t, line, fmt.Sprint(work.Wait()), "exit status 1")
		mustSay(t, string(read(t, dir, "stderr")), "out/new: interrupted")
		readMustList(t, dir+"/out", "")
	}
}

func TestCommandConvertedDIMEReadsInPerl(t *testing.T) {
	needPrograms(t, "perl")
	if try(t, "/", "perl", "-MDIME::Parser", "-e1").code != 0 {
		lacking(t, "libdime-tools-perl")
	}
	for _, flags := range []string{"", "--chunk 10001"} {
		dir := readWithFixture(t, t.TempDir())
		commandOutput(t, dir, "convert f.scidac out --format dime "+flags)
		contents := run(t, dir, "perl", "-MDIME::Parser", "-MIO::File", "-e", `
my $file = IO::File->new("out");
until ($file->eof) { print ${$_->print_content_data} for DIME::Parser->new->parse($file)->payloads }`)
		mustSay(t, contents[:min(len(contents), 4096)], readFileXML, readGaugeXML, "<binx")
		if !strings.Contains(contents, string(readLexGauge(binary.BigEndian))) || strings.Count(contents, "<scidacChecksum>") != 3 {
			t.Errorf("convert %s: Perl does not find the payload and all three checksums", flags)
		}
	}
}
