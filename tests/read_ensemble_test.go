package tests

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

var readEnsembleSize = flag.Int("ensemble-size", 1000, "files in the large ensemble")

// readEnsemble fills dir/data with good files of each packaging, bad ones, and others.
func readEnsemble(t *testing.T, dir string) (good []string) {
	grid := lattice.Extents{1, 1, 1, 2}
	for name, packaging := range map[string]records.Packaging{
		"plain": {}, "a/b/deep.txt": {Container: records.DIME},
		"multi": {Volumes: records.Multifile, Grid: grid}, "dirs/part": {Volumes: records.Partfile, Grid: grid},
	} {
		readFixture(t, filepath.Join(dir, "data", name), readExtents, packaging)
		good = append(good, name)
	}
	sh(t, dir+"/data", `
for v in vol0000 vol0001; do mkdir dirs/$v; mv dirs/part.$v dirs/$v/part; done
cp multi.vol0001 orphan.vol0001
echo notes > notes.lime; : > empty; mkfifo pipe
ln -s plain link; ln -s nowhere dangling; ln -s . loop`)
	readSpoil(t, dir, "data/plain", "data/spoiled")
	return append(good, "link")
}

func TestReadEnsemble(t *testing.T) {
	dir := workDir(t)
	good := readEnsemble(t, dir)
	point := mount(t, dir, "data", "data/a/mnt", readSplitFlags...)
	readMustList(t, point, "a dirs link multi orphan plain spoiled")
	readMustList(t, point+"/a", "b")
	readMustList(t, point+"/dirs", "part")
	readMustList(t, point+"/orphan", "status")
	mustSay(t, string(read(t, point, "orphan/status")), "orphan.vol0000", "missing")
	mustSay(t, try(t, point, "cat", "spoiled/records/0000/payload").stderr, "Input/output error")
	mustSay(t, string(read(t, point, "spoiled/status")), "checksum")
	for _, name := range good {
		readMustEqual(t, name, read(t, point, name, "records/0000/payload"), readSplitGauge())
		mustSay(t, string(read(t, point, name, "status")), "1 of 3 records verified")
	}
	readMustEqual(t, "inodes that two files share", sh(t, point, "find . -printf '%i\n' | sort | uniq -d"), "")
	mustSay(t, try(t, point, "mkdir", "plain/records/mine").stderr, "Read-only")
	commandMustFail(t, dir, 1, "mount data rw --rw", "read-only", "mount one file")
}

func TestReadEnsembleShowsASetBesideAFileOfItsName(t *testing.T) {
	dir := workDir(t)
	readEnsemble(t, dir)
	sh(t, dir+"/data", "cp plain multi; cp plain dirs/part")
	point := mount(t, dir, "data", "mnt", readSplitFlags...)
	readMustList(t, point, "a dirs link multi multi.vol0000 orphan plain spoiled")
	report := try(t, dir, qiofs, "verify", "data")
	for name, volumes := range map[string]int{"multi": 1, "multi.vol0000": 2, "dirs/part": 1, "dirs/vol0000/part": 2} {
		readMustEqual(t, name, fmt.Sprint(readInfoOf(t, point+"/"+name).Volumes), fmt.Sprint(volumes))
		mustSay(t, report.stdout, "data/"+name)
	}
}

func TestReadEnsembleFollowsTheDirectory(t *testing.T) {
	dir := workDir(t)
	readFixture(t, dir+"/data/old", readExtents, records.Packaging{})
	point := mount(t, dir, "data", "mnt")
	held, err := os.Open(point + "/old/records/0000/payload")
	must(t, err)
	defer held.Close()
	readMustEqual(t, "a physical record", read(t, point, "old/raw/0001.scidac-file-xml"), readFileXML+"\x00")

	readFixture(t, dir+"/data/new", lattice.Extents{2, 2}, records.Packaging{Container: records.DIME})
	readMustEqual(t, "a new file", readInfoOf(t, point+"/new").Container, "dime")
	must(t, os.Rename(dir+"/data/new", dir+"/data/old"))
	eventually(t, "the replaced file to show", func() bool { return readInfoOf(t, point+"/old").Container == "dime" })
	readMustList(t, point, "old")
	for _, name := range readFilesUnder(t, point+"/old") {
		if name != "status" {
			readMustEqual(t, name, read(t, point, "old", name), run(t, dir, qiofs, "cat", "data/old", name))
		}
	}
	want := readLexGauge(binary.NativeEndian)
	got := make([]byte, len(want))
	_, err = held.ReadAt(got, 0)
	must(t, err)
	readMustEqual(t, "the file that was open", got, want)
}

func TestReadEnsembleNeverEntersItsOwnMount(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, ".", "mnt", "--log-file", "log")
	sh(t, dir, "mkdir links; ln -s ../mnt/links/x/npy/0000.npy links/gauge.npy")
	mustSay(t, try(t, point, "ls", "links/").stderr, "symbolic links")
	mustSay(t, string(read(t, dir, "log")), "gauge.npy", "move the link")
	readMustEqual(t, "file.xml", read(t, point, "f.scidac/file.xml"), readFileXML)
}

func TestReadLargeEnsembleKeepsFewFilesOpen(t *testing.T) {
	dir := workDir(t)
	readFixture(t, dir+"/data/0", lattice.Extents{2, 2}, records.Packaging{})
	data := read(t, dir, "data/0")
	for n := range *readEnsembleSize {
		must(t, os.WriteFile(fmt.Sprintf("%s/data/%d", dir, n), data, 0o644))
	}
	point := mount(t, dir, "data", "mnt")
	server := fmt.Sprint("/proc/", commandServerPID(t, point))
	mapped := func() int { return strings.Count(string(read(t, server, "maps")), dir+"/data/") }
	if listed := strings.Count(run(t, point, "ls", "-l"), "\nd"); listed != *readEnsembleSize || mapped() != 0 {
		t.Errorf("expected %d files listed and none indexed, found %d and %d", *readEnsembleSize, listed, mapped())
	}
	want, _ := binary.Append(nil, binary.NativeEndian, []float32{0, 1, 2, 3})
	var readers sync.WaitGroup
	for first := range 4 {
		readers.Go(func() {
			for n := first; n < *readEnsembleSize; n += 4 {
				if got, err := os.ReadFile(fmt.Sprintf("%s/%d/records/0001/payload", point, n)); err != nil || string(got) != string(want) {
					t.Errorf("file %d: found %x, %v", n, got, err)
					return
				}
			}
		})
	}
	readers.Wait()
	descriptors, err := os.ReadDir(server + "/fd")
	must(t, err)
	if len(descriptors) > 300 || mapped() > 300 {
		t.Errorf("the server holds %d descriptors and %d mappings", len(descriptors), mapped())
	}
}

func TestReadEnsembleFollowsSetsAndGivesSpaceBack(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	set := records.Packaging{Volumes: records.Partfile, Grid: lattice.Extents{1, 1, 1, 2}}
	readFixture(t, dir+"/data/set", lattice.Extents{2, 2, 2, 2}, set)
	readFixture(t, dir+"/data/gone", readExtents, records.Packaging{})
	readFixture(t, dir+"/new/set", readExtents, set)
	point := mount(t, dir, "data", "mnt")
	read(t, point, "set/records/0000/payload")
	read(t, point, "gone/records/0000/payload")
	sh(t, dir, "mv new/set.* data/; rm data/gone")
	server := fmt.Sprint("/proc/", commandServerPID(t, point))
	eventually(t, "the server to let go of the old files", func() bool {
		return !strings.Contains(string(read(t, server, "maps"))+try(t, server, "ls", "-l", "fd").stdout, dir+"/data/")
	})
	readMustEqual(t, "the new set", read(t, point, "set/records/0000/payload"), readLexGauge(binary.NativeEndian))
	eventually(t, "the removed file to go", func() bool { return !commandExists(point + "/gone") })
}

func TestReadEnsembleWithFewDescriptors(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, `mkdir data; for n in {1..100}; do ln f.scidac data/$n; done; ulimit -n 64; qiofs mount data mnt`)
	readMustEqual(t, "bytes read", sh(t, dir, "cat mnt/*/records/0002/payload | wc -c"), "1200\n")
}

func TestReadMountedFileFollowsAppendsButNotEdits(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "ro", "--log-file", "log")
	held, err := os.Open(point + "/records/0000/payload")
	must(t, err)
	defer held.Close()
	sh(t, mount(t, dir, "f.scidac", "rw", "--rw"), "cp -r records/0001 records/mine")
	eventually(t, "the appended record", func() bool { return commandExists(point + "/records/0003/payload") })
	sh(t, dir, "rm -r rw/records/0000")
	eventually(t, "the edit to be seen", func() bool {
		readMustEqual(t, "after an edit", read(t, held.Name()), readLexGauge(binary.NativeEndian))
		return t.Failed() || strings.Contains(string(read(t, dir, "log")), "keeps to the file")
	})
	got, err := io.ReadAll(held)
	must(t, err)
	readMustEqual(t, "the payload that was open", got, readLexGauge(binary.NativeEndian))
}

func TestReadEnsembleOfEveryFormatInALayout(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	// A field of unit matrices is a gauge field in any format's eyes.
	extents := lattice.Extents{4, 4, 4, 4}
	w, err := records.OpenWriter(dir+"/unit", records.WriteOptions{Extents: extents, Packaging: records.Packaging{ILDG: true}})
	must(t, err)
	must(t, records.WriteSites(w, records.Group{Description: records.Description{Shape: []int{4, 3, 3}}}, records.Serial, func(_ []int, site []complex128) {
		clear(site)
		for link := range 4 {
			site[9*link], site[9*link+4], site[9*link+8] = 1, 1, 1
		}
	}))
	must(t, w.Close())
	sh(t, dir, "mkdir data; cp unit data/lime; for format in nersc milc openqcd; do qiofs convert unit data/$format --format $format; done")
	point := mount(t, dir, "data", "mnt", "-o", "layout=quda,float=32,grid=1,1,2,2,node_order=t")
	readMustList(t, point, "lime milc nersc openqcd")
	for _, name := range []string{"lime", "milc", "nersc", "openqcd"} {
		got := make([]complex64, 9*4*extents.Volume())
		_, err := binary.Decode(read(t, point, name, "records/0000/payload"), binary.NativeEndian, got)
		must(t, err)
		for i, z := range got {
			if want := map[bool]complex64{true: 1}[i%9%4 == 0]; z != want {
				t.Fatalf("%s: number %d is %v", name, i, z)
			}
		}
		mustSay(t, string(read(t, point, name, "info.json")), "quda")
	}
}

func TestReadGoodDataWhileItsFileIsAppendedTo(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	point, want := mount(t, dir, "f.scidac", "mnt"), readLexGauge(binary.NativeEndian)
	w, err := records.OpenWriter(dir+"/f.scidac", records.WriteOptions{Mode: records.Append})
	must(t, err)
	defer w.Close()
	var readers sync.WaitGroup
	var done atomic.Bool
	for range 3 {
		readers.Go(func() {
			for ok := true; ok && !done.Load(); {
				got, err := os.ReadFile(point + "/records/0000/payload")
				ok = err == nil && bytes.Equal(got, want)
				if !ok {
					t.Errorf("found %d bytes and %v", len(got), err)
				}
			}
		})
	}
	defer readers.Wait()
	defer done.Store(true)
	for range 100 {
		must(t, records.Write(w, records.Group{Description: records.Description{Kind: records.Global}}, []int32{1}))
	}
}

func TestReadForgettingInodesSparesThoseInUse(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	readFixture(t, dir+"/f", lattice.Extents{2, 2}, records.Packaging{})
	const count = 11_000 // more than the server lets the kernel remember
	readWriteFrames(t, dir+"/tail", slices.Repeat([]readFrame{{"x", ""}}, count)...)
	sh(t, dir, "cat tail >> f")
	payload := mount(t, dir, "f", "mnt") + "/records/0000/payload"
	held, err := os.Open(payload)
	must(t, err)
	defer held.Close()
	want := read(t, payload)
	readMustEqual(t, "empty files", sh(t, dir+"/mnt/raw", "find . -empty | wc -l; /bin/pwd"), fmt.Sprintf("%d\n%s/mnt/raw\n", count, dir))
	got, err := io.ReadAll(held)
	must(t, err)
	readMustEqual(t, "a file that was open meanwhile", got, want)
}
