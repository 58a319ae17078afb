package tests

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func TestCommandCat(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	readSpoil(t, dir, "f.scidac", "bad")
	want := readLexGauge(binary.BigEndian)
	readMustEqual(t, "payload", commandOutput(t, dir, "cat f.scidac ./records//0000/payload --byte-order big"), want)
	if r := commandMustFail(t, dir, 3, "cat bad records/0000/payload", "bad", "record 0", "checksum"); len(r.stdout) >= len(want) {
		t.Error("all of a damaged payload was printed")
	}
	readMustEqual(t, "--no-verify", commandOutput(t, dir, "cat bad records/0000/payload --no-verify --byte-order big"), readFramesOf(read(t, dir, "bad"))[4].data)
	commandMustFail(t, dir, 1, "cat f.scidac records/0009/payload", "has no records/0009/payload", "qiofs ls")
	commandMustFail(t, dir, 1, "cat f.scidac ../f.scidac", "has no")
	commandMustFail(t, dir, 1, "cat f.scidac records/0000", "is a directory", "binx.xml")
	mustSay(t, try(t, dir, "bash", "-c", "qiofs cat f.scidac records/0000/payload > /dev/full").stderr, "no space")
	readMustEqual(t, "noise from a closed pipe", try(t, dir, "bash", "-c", "qiofs cat f.scidac records/0000/payload | head -c 1").stderr, "")
}

func TestCommandCatNode(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	want := readSplitGauge()
	for node := range 6 {
		line := fmt.Sprint("cat f.scidac records/0000/payload --order even-odd --grid 1,3,1,2 --node ", node)
		readMustEqual(t, line, commandOutput(t, dir, line), want[node*len(want)/6:][:len(want)/6])
	}
	readMustEqual(t, "the only node", commandOutput(t, dir, "cat f.scidac records/0000/payload --node 0"), readLexGauge(binary.NativeEndian))
	commandMustFail(t, dir, 1, "cat f.scidac records/0000/payload --node 1", "no node 1", "--grid")
	commandMustFail(t, dir, 1, "cat f.scidac records/0000/payload --node -1", "no node -1")
	commandMustFail(t, dir, 1, "cat f.scidac records/0002/payload --node 0", "only the payload of a field")
	readMustEqual(t, "the only node's array", commandOutput(t, dir, "cat f.scidac npy/0000.npy --node 0"), commandOutput(t, dir, "cat f.scidac npy/0000.npy"))
}

func TestCommandVerify(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	readSpoil(t, dir, "f.scidac", "bad")
	sh(t, dir, "head -c -2000 f.scidac > cut; mkdir none")
	r := commandMustFail(t, dir, 0, "verify f.scidac")
	readMustEqual(t, "all output", r.stdout+r.stderr, "f.scidac: ok, 3 of 3 records verified\n")
	mustSay(t, commandMustFail(t, dir, 3, "verify bad absent cut f.scidac", "2 damaged files", "--salvage").stdout,
		"bad: damaged, 2 of 3", "record 0", "absent: error", "cut: damaged from byte", "physical record 8", "f.scidac: ok")
	commandMustFail(t, dir, 1, "verify absent f.scidac", "1 file could not be verified")
	mustSay(t, commandMustFail(t, dir, 1, "verify none").stdout, "no QIO files")
	mustSay(t, commandOnTerminal(t, dir, "qiofs verify f.scidac"), "%", "3 of 3")
}

func TestCommandVerifyDirectory(t *testing.T) {
	dir := t.TempDir()
	readEnsemble(t, dir)
	var findings []struct {
		File, Status string
		Records      []struct{ Status string }
	}
	must(t, json.Unmarshal([]byte(commandMustFail(t, dir, 3, "verify data --json").stdout), &findings))
	readMustEqual(t, "findings", fmt.Sprint(findings), "[{data/link ok [{ok} {ok} {ok}]} {data/multi ok [{ok} {ok} {ok}]} {data/orphan damaged []} "+
		"{data/plain ok [{ok} {ok} {ok}]} {data/spoiled damaged [{damaged} {ok} {ok}]} {data/a/b/deep.txt ok [{ok} {ok} {ok}]} {data/dirs/part ok [{ok} {ok} {ok}]}]")
}

func TestCommandBake(t *testing.T) {
	dir := readWithFixture(t, t.TempDir())
	readSpoil(t, dir, "f.scidac", "bad")
	commandOutput(t, dir, "bake f.scidac 0 out --order even-odd --grid 1,3,1,2")
	var header struct {
		Magic, Stride  uint32
		Length, Sealed uint64
	}
	_, err := binary.Decode(read(t, dir, "out"), binary.NativeEndian, &header)
	must(t, err)
	readMustEqual(t, "header", fmt.Sprintf("%x %d %d %t", header.Magic, header.Stride, header.Length, header.Sealed != 0), "41525241 576 384 true")
	commandMustFail(t, dir, 1, "bake f.scidac 1 out", "exists")
	readMustEqual(t, "elements", read(t, dir, "out")[64:], readSplitGauge())
	commandMustFail(t, dir, 1, "bake f.scidac 3 other", "no record 3")
	commandMustFail(t, dir, 3, "bake bad 0 other", "checksum")
	readMustList(t, dir, "bad f.scidac out")
}

func TestCommandBinX(t *testing.T) {
	for flags, want := range map[string]string{
		"": "complex128 [4 3 3]", "--type vector --precision 32": "complex64 [3]", "--type fermion --count 2": "complex128 [2 4 3]",
		"--type matrix": "complex128 [3 3]", "--type propagator": "complex128 [4 4 3 3]", "--type complex": "complex128 []",
		"--type real --order even-odd --grid 1,3,1,2": "float64 []", "--type int": "int32 []", "--type int --precision 64": "int64 []",
	} {
		description, _, err := records.ParseBinX([]byte(commandOutput(t, "/", "binx --dims 4,6,2,8 "+flags)), readExtents)
		must(t, err)
		readMustEqual(t, flags, fmt.Sprint(description.Element, description.Shape), want)
	}
}

func TestCommandCacheIsSharedByLaterProcesses(t *testing.T) {
	dir := workDir(t)
	readFixture(t, dir+"/set", readExtents, records.Packaging{Volumes: records.Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{2, 1, 1, 2}})
	want := readLexGauge(binary.NativeEndian)
	readMustEqual(t, "the first process", commandOutput(t, dir, "cat set records/0000/payload --cache cache"), want)
	tables := readFilesUnder(t, dir+"/cache")
	if len(tables) != 1 {
		t.Fatalf("expected one table, found %q", tables)
	}
	table := filepath.Join(dir, "cache", tables[0])
	first, err := os.Stat(table)
	must(t, err)
	point := mount(t, dir, "set.vol0002", "mnt", "--cache", "cache")
	readMustEqual(t, "the mount", read(t, point, "records/0000/payload"), want)
	mustSay(t, string(read(t, fmt.Sprint("/proc/", commandServerPID(t, point)), "maps")), table+"\n")
	if now, err := os.Stat(table); err != nil || !os.SameFile(first, now) {
		t.Errorf("the table was built again: %v", err)
	}
}
