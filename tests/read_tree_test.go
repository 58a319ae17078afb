package tests

import (
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func TestReadTree(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "mnt")
	readMustEqual(t, "the root", run(t, point, "ls", "-am"), "., .., file.xml, info.json, npy, raw, records, stats, status\n")
	readMustList(t, point+"/records", "0000 0001 0002")
	readMustList(t, point+"/records/0002", "binx.xml checksum payload record.xml")
	readMustList(t, point+"/npy", "0000.npy 0001.npy 0002.npy")
	readMustEqual(t, "file.xml", read(t, point, "file.xml"), readFileXML)
	readMustEqual(t, "record.xml", read(t, point, "records/0000/record.xml"), readGaugeXML)
	readMustEqual(t, "payload", read(t, point, "records/0000/payload"), readLexGauge(binary.NativeEndian))
	mustSay(t, string(read(t, point, "status")), "f.scidac: 3 records, read-only", "1 of 3 records verified")
	if strings.Contains(string(read(t, point, "status")), "All is well") {
		t.Error("status says that all is well, with two records unchecked")
	}

	frames := readFramesOf(read(t, dir, "f.scidac"))
	for n, f := range frames {
		readMustEqual(t, f.kind, read(t, point, "raw", fmt.Sprintf("%04d.%s", n, f.kind)), f.data)
	}
	readMustEqual(t, "checksum", read(t, point, "records/0000/checksum"), strings.TrimRight(frames[5].data, "\x00"))

	inodes := map[uint64]bool{}
	for _, name := range readFilesUnder(t, point) {
		info, err := os.Stat(filepath.Join(point, name))
		must(t, err)
		inodes[info.Sys().(*syscall.Stat_t).Ino] = true
		data := read(t, point, name)
		if info.Size() != int64(len(data)) {
			t.Errorf("%s: its size is %d, but it has %d bytes", name, info.Size(), len(data))
		}
		if info.Mode().Perm() != 0o444 {
			t.Errorf("%s: expected the mode 0444, found %v", name, info.Mode())
		}
		if name != "status" { // it tells what was read through this mount
			readMustEqual(t, "qiofs cat "+name, run(t, dir, qiofs, "cat", filepath.Join(dir, "f.scidac"), name), data)
		}
	}
	mustSay(t, string(read(t, point, "status")), "3 of 3 records verified", "All is well")
	for short, name := range map[string]string{"records/2/payload": "records/0002/payload", "npy/01.npy": "npy/0001.npy", "stats/0.json": "stats/0000.json"} {
		readMustEqual(t, "qiofs cat "+short, run(t, dir, qiofs, "cat", "f.scidac", short), read(t, point, name))
	}
	if want := 3 + 3*6 + len(frames); len(inodes) != want {
		t.Errorf("expected %d files, each with its own inode, found %d", want, len(inodes))
	}
	for _, name := range []string{"records/0003", "records/0", "npy/0003.npy", "raw/0000.other", "raw/+000.scidac-private-file-xml", "raw/9999.x"} {
		if _, err := os.Stat(filepath.Join(point, name)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: expected ENOENT, found %v", name, err)
		}
	}
}

func TestReadOnlyByDefault(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "mnt")
	for _, err := range []error{
		os.WriteFile(point+"/file.xml", nil, 0o644), os.Mkdir(point+"/records/mine", 0o755), os.Remove(point + "/records/0000/payload"),
	} {
		if !errors.Is(err, syscall.EROFS) {
			t.Errorf("expected EROFS, found %v", err)
		}
	}
}

func TestReadInfoAndBinXFollowTheView(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	for n, c := range []struct{ flags, view, shape string }{
		{"--byte-order little", "{lex [1 1 1 1] little}", "[8 2 6 4 4 3 3]"},
		{"--byte-order big --order even-odd", "{even-odd [1 1 1 1] big}", "[2 8 2 6 2 4 3 3]"},
		{"--byte-order big --grid 1,3,1,2", "{lex [1 3 1 2] big}", "[6 4 2 2 4 4 3 3]"},
		{"--byte-order little --order even-odd --grid 2,1,1,2", "{even-odd [2 1 1 2] little}", "[4 2 4 2 6 1 4 3 3]"},
	} {
		point := mount(t, dir, "f.scidac", fmt.Sprint(n), strings.Fields(c.flags)...)
		info := readInfoOf(t, point)
		readMustEqual(t, "the file", fmt.Sprintf("%s %s %v %d %v", info.File, info.Container, info.Extents, info.Volumes, info.View),
			"f.scidac lime [4 6 2 8] 1 "+c.view)
		readMustEqual(t, "the field", fmt.Sprint(info.Records[0]), "{0000 field USQCD_D3_ColorMatrix complex128 stored "+c.shape+" 221184}")
		readMustEqual(t, "global data", fmt.Sprintf("%s %v", info.Records[2].Kind, info.Records[2].Shape), "global [3]")

		order := map[string]binary.ByteOrder{"big": binary.BigEndian, "little": binary.LittleEndian}[info.View.ByteOrder]
		readMustEqual(t, c.flags, read(t, point, "records/0000/payload"), readGauge(readRanks(readExtents, info.View.Grid, info.View.Order != "lex"), order))
		description, view, err := records.ParseBinX(read(t, point, "records/0000/binx.xml"), readExtents)
		must(t, err)
		shape, err := description.ArrayShape(view)
		must(t, err)
		readMustEqual(t, "binx.xml", fmt.Sprint(shape, view.ByteOrder.IsBig()), fmt.Sprintf("%s %t", c.shape, info.View.ByteOrder == "big"))
	}
}

func TestReadWithoutChecksumOrUserXML(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	frames := readFramesOf(read(t, dir, "f.scidac"))
	readWriteFrames(t, dir+"/bare.lime", frames[0], frames[2], frames[4])
	point := mount(t, dir, "bare.lime", "mnt", readSplitFlags...)
	readMustEqual(t, "info.json", readInfoOf(t, point).Records[0].Checksum, "absent")
	readMustEqual(t, "the computed checksum", strings.TrimSpace(string(read(t, point, "records/0000/checksum"))), strings.TrimRight(frames[5].data, "\x00"))
	readMustEqual(t, "payload", read(t, point, "records/0000/payload"), readSplitGauge())
	for _, name := range []string{"file.xml", "records/0000/record.xml"} {
		var text string
		must(t, xml.Unmarshal(read(t, point, name), &text))
		mustSay(t, text, "No user metadata")
	}
}

func TestReadOpaqueUntilGivenAShape(t *testing.T) {
	dir := workDir(t)
	stored := readLexGauge(binary.BigEndian)
	readWriteFrames(t, dir+"/bare.lime", readFrame{"ildg-binary-data", string(stored)})
	opaque := mount(t, dir, "bare.lime", "opaque")
	readMustEqual(t, "kind", readInfoOf(t, opaque).Records[0].Kind, "opaque")
	readMustEqual(t, "payload", read(t, opaque, "records/0000/payload"), stored)
	mustSay(t, string(read(t, opaque, "status")), "records/0000 is opaque", "--dims")
	for n, view := range [][]string{{"--layout", "quda"}, {"--order", "even-odd"}, {"--grid", "1,1,1,2"}, {"--float", "32"}} {
		point := mount(t, dir, "bare.lime", fmt.Sprint("view", n), view...)
		if _, err := os.ReadFile(point + "/records/0000/payload"); err == nil {
			t.Errorf("the stored bytes were served for %v", view)
		}
		mustSay(t, string(read(t, point, "status")), "opaque", "--dims")
	}

	shaped := mount(t, dir, "bare.lime", "shaped", slices.Concat(readSplitFlags, []string{"--dims", "4,6,2,8", "--precision", "64"})...)
	readMustEqual(t, "kind", readInfoOf(t, shaped).Records[0].Kind, "field")
	readMustEqual(t, "payload", read(t, shaped, "records/0000/payload"), readSplitGauge())
}

func TestReadNamesSort(t *testing.T) {
	dir := workDir(t)
	readFixture(t, dir+"/f.scidac", lattice.Extents{2, 2}, records.Packaging{})
	frames := readFramesOf(read(t, dir, "f.scidac"))
	readWriteFrames(t, dir+"/many.scidac", slices.Concat(frames[:2], slices.Repeat(frames[10:], 10_001))...)
	point := mount(t, dir, "many.scidac", "mnt")
	for name, want := range map[string]string{"records": "00000 10000", "npy": "00000.npy 10000.npy", "raw": "00000.scidac-private-file-xml 40005.scidac-checksum"} {
		entries, err := os.ReadDir(filepath.Join(point, name))
		must(t, err)
		readMustEqual(t, name, entries[0].Name()+" "+entries[len(entries)-1].Name(), want)
	}
}

func TestReadInNumPy(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	mount(t, dir, "f.scidac", "lex")
	mount(t, dir, "f.scidac", "split", "--order", "even-odd", "--grid", "1,1,1,2", "--byte-order", "big")
	run(t, dir, python(t), "-c", `
import numpy as np
want = np.arange(384 * 72.0).view(complex).reshape(8, 2, 6, 4, 4, 3, 3)
odd = np.indices((4, 2, 6, 4)).sum(axis=0) % 2 == 1
for mode in None, "r", "c":
    lex, split = (np.load(m + "/npy/0000.npy", mmap_mode=mode) for m in ("lex", "split"))
    assert lex.dtype == np.complex128 and np.array_equal(lex, want)
    assert split.dtype == ">c16" and split.shape == (2, 2, 4, 2, 6, 2, 4, 3, 3)
    assert np.array_equal(split[1, 1].reshape(-1, 4, 3, 3), want[4:][odd])
    assert np.load("split/npy/0002.npy", mmap_mode=mode).tolist() == [1, 2, 3]`)
}
