package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// lsSqueeze leaves one space between the words of a table.
func lsSqueeze(table string) string { return strings.Join(strings.Fields(table), " ") }

func TestCommandLs(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	r := commandMustFail(t, dir, 0, "ls f.scidac")
	readMustEqual(t, "the table", r.stdout+r.stderr, `f.scidac: lime, extents 4,6,2,8, 3 records
RECORD  KIND    DATATYPE              DTYPE       SHAPE          SIZE     CHECKSUM
0000    field   USQCD_D3_ColorMatrix  complex128  8,2,6,4,4,3,3  216 KiB  stored
0001    field   USQCD_F_Real          float32     8,2,6,4        1.5 KiB  stored
0002    global  QDP_Int               int32       3              12 B     stored
`)
	readMustEqual(t, "--json", commandOutput(t, dir, "ls f.scidac --json"), commandOutput(t, dir, "cat f.scidac info.json"))
	sh(t, dir, "head -c -2000 f.scidac > cut")
	mustSay(t, commandMustFail(t, dir, 3, "ls cut", "cut", "ends early").stdout, "1 record", "USQCD_D3_ColorMatrix")
	commandMustFail(t, dir, 1, "ls absent", "absent")
	readMustEqual(t, "output", commandMustFail(t, dir, 1, "ls f.scidac --json --grid 3,1,1,1", "f.scidac", "divide").stdout, "")
}

func TestCommandLsRaw(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	var listed []struct {
		Name, Type string
		Size       int
	}
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "ls f.scidac --raw --json")), &listed))
	frames, table := readFramesOf(read(t, dir, "f.scidac")), lsSqueeze(commandOutput(t, dir, "ls f.scidac --raw"))
	if len(listed) != len(frames) {
		t.Fatalf("expected %d physical records, found %v", len(frames), listed)
	}
	for n, f := range frames {
		want := fmt.Sprintf("%04d.%s %d %[2]s", n, f.kind, len(f.data))
		readMustEqual(t, "JSON", fmt.Sprint(listed[n].Name, " ", listed[n].Size, " ", listed[n].Type), want)
		mustSay(t, table, want)
	}
	readMustEqual(t, "cat by that name", commandOutput(t, dir, "cat f.scidac raw/"+listed[1].Name), frames[1].data)
	commandMustFail(t, dir, 0, "ls f.scidac --raw --grid 3,1,1,1", "--grid has no effect")
}

func TestCommandLsManyFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	readFixture(t, dir+"/e/conf.100", readExtents, records.Packaging{})
	readFixture(t, dir+"/e/conf.90", lattice.Extents{2, 2, 2, 2}, records.Packaging{Container: records.DIME})
	readFixture(t, dir+"/e/sub/set", readExtents, records.Packaging{Volumes: records.Multifile, Grid: lattice.Extents{1, 1, 1, 2}})
	must(t, os.WriteFile(dir+"/e/log.txt", []byte("no lattice here\n"), 0o644))

	r := commandMustFail(t, dir, 0, "ls e", "skipped 1 file")
	lines := strings.Split(strings.TrimSpace(r.stdout), "\n")
	want := []string{"FILE FORMAT EXTENTS PRECISION RECORDS SIZE DATE", "e/conf.90 dime 2,2,2,2 32,64 3 ", "e/conf.100 lime 4,6,2,8 32,64 3 ", "e/sub/set lime 4,6,2,8 32,64 3 "}
	if len(lines) != len(want) {
		t.Fatalf("expected %d lines, found:\n%s", len(want), r.stdout)
	}
	for i, line := range lines {
		mustSay(t, lsSqueeze(line), want[i])
	}

	var rows []struct {
		File, Date string
		Volumes    int
		Size       int
	}
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "ls --json e/sub/set e/conf.100")), &rows))
	setSize := len(read(t, dir, "e/sub/set.vol0000")) + len(read(t, dir, "e/sub/set.vol0001"))
	readMustEqual(t, "a set", fmt.Sprintln(rows[0].File, rows[0].Volumes, rows[0].Size), fmt.Sprintln("e/sub/set", 2, setSize))
	date, err := time.Parse(time.ANSIC+" MST", rows[1].Date)
	must(t, err)
	mustSay(t, lines[2], date.Format(time.DateTime))
	if table := sh(t, dir, "qiofs ls e/sub/*"); strings.Count(table, "e/sub/set") != 1 {
		t.Errorf("expected one row for the volumes of a set, found:\n%s", table)
	}
	commandMustFail(t, dir, 0, "ls e --order even-odd", "--order has no effect")
}

func TestCommandLsManyFilesGoesPastBadOnes(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	sh(t, dir, "mkdir e none; cp f.scidac e/conf.1; head -c -2000 f.scidac > e/conf.2; : > e/conf.3; cp f.scidac e/conf.4")
	table := commandMustFail(t, dir, 3, "ls e", "conf.2", "ends early", "conf.3", "2 damaged files").stdout
	mustSay(t, lsSqueeze(table), "e/conf.2 lime 4,6,2,8 64 1 ", "e/conf.3 ? ", "e/conf.4 lime")
	mustSay(t, commandMustFail(t, dir, 3, "ls e --json").stdout, `"errors"`, "ends early")
	mustSay(t, commandMustFail(t, dir, 1, "ls absent f.scidac", "absent").stdout, "f.scidac  lime")
	commandMustFail(t, dir, 1, "ls none", "no QIO files")
}

func TestCommandLsKeepsAFileNameAsText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	readFixture(t, filepath.Join(dir, "a\x1b[2J\nb\t%s"), readExtents, records.Packaging{})
	mustSay(t, commandOutput(t, dir, "ls ."), `a\x1b[2J\nb\t%s  lime`)
	mustSay(t, commandOutput(t, dir, "ls . --json"), `"a\u001b[2J\nb\t%s"`)
}

func TestCommandLsSaysWhatItDoesNotShow(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	readWriteFrames(t, dir+"/pions", readFrame{"notes", "two correlators"}, readFrame{"pion", "12345678"})
	mustSay(t, commandMustFail(t, dir, 0, "ls pions", "raw").stdout, "0 records")
	mustSay(t, commandOutput(t, dir, "ls pions --raw"), "2 physical records", "0001.pion")
	commandMustFail(t, dir, 0, "ls pions f.scidac", "pions", "raw")
	commandMustFail(t, dir, 0, "ls f.scidac --json --dims 4,4,4,4 --precision 32", "--dims has no effect", "--precision has no effect")
}

func TestCommandLsShowsAView(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	const flags = " --layout pyquda --grid 1,1,1,2 --float 32"
	mustSay(t, lsSqueeze(commandOutput(t, dir, "ls f.scidac"+flags)), "complex64 2,4,2,4,2,6,2,3,3 108 KiB", "int32 3 12 B")
	info := commandOutput(t, dir, "ls f.scidac --json"+flags)
	mustSay(t, info, `"order": "even-odd"`, `"layout": "quda"`, `"node_order": "t"`, `"float": 32`)
	readMustEqual(t, "info.json", commandOutput(t, dir, "cat f.scidac info.json"+flags), info)
}

func TestCommandLsNamesALayoutThatARecordCannotHave(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	readFixture(t, dir+"/five", lattice.Extents{2, 2, 2, 2, 2}, records.Packaging{})
	mustSay(t, commandOutput(t, dir, "ls five --layout tmlqcd"), "0000 has no payload", "0001 has no payload", "5 dimensions")
	mustSay(t, commandOutput(t, dir, "ls five --node-order z --grid 1,1,1,1,2"), "0000 has no payload")
	var info struct {
		Records []struct {
			Shape       []int
			LayoutError string `json:"layout_error"`
		}
	}
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "cat five info.json --layout tmlqcd")), &info))
	mustSay(t, info.Records[0].LayoutError, "tmlqcd")
	readMustEqual(t, "a field and global data", fmt.Sprint(info.Records[0].Shape, info.Records[2]), "[] {[3] }")
}

func TestCommandLsSaysWhichNodesAreAwaited(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, t.TempDir())
	sh(t, dir, `qiofs cat f.scidac records/0001/payload --grid 1,1,1,4 --node 1 |
		qiofs put f.scidac - --type real --precision 32 --grid 1,1,1,4 --job run7 --node 1`)
	mustSay(t, commandOutput(t, dir, "ls f.scidac"), "3 records", "run7", "3 of 4 nodes: 0,2")
	mustSay(t, commandOutput(t, dir, "ls ."), "f.scidac: job", "3 of 4 nodes: 0,2")
	var info struct{ Job records.JobStatus }
	must(t, json.Unmarshal([]byte(commandOutput(t, dir, "ls f.scidac --json")), &info))
	readMustEqual(t, "awaited", fmt.Sprint(info.Job.Awaited), "[0 2 3]")
}
