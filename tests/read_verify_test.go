package tests

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func TestReadAnyRangeByManyReaders(t *testing.T) {
	extents, grid := lattice.Extents{12, 8, 8, 12}, lattice.Extents{2, 1, 2, 2}
	want := readGauge(readRanks(extents, grid, true), binary.NativeEndian)
	for name, packaging := range map[string]records.Packaging{
		"lime":      {},
		"chunks":    {Container: records.DIME, ChunkSize: 10_004},
		"direct":    {},
		"multifile": {Volumes: records.Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{1, 2, 1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := workDir(t)
			readFixture(t, dir+"/f", extents, packaging)
			point := mount(t, dir, "f", "mnt", "--order", "even-odd", "--grid", grid.String(), fmt.Sprint("--direct=", name == "direct"))
			common, err := os.Open(point + "/records/0000/payload")
			must(t, err)
			defer common.Close()
			var readers sync.WaitGroup
			for seed := range uint64(8) {
				readers.Go(func() { readRandomRanges(t, common, want, rand.New(rand.NewPCG(seed, 0))) })
				readers.Go(func() {
					got, err := os.ReadFile(common.Name())
					if err != nil || !bytes.Equal(got, want) {
						t.Errorf("a whole read differs: %v", err)
					}
				})
			}
			readers.Wait()
		})
	}
}

// readRandomRanges reads short runs of adjacent ranges, which start and stop the server's read-ahead.
func readRandomRanges(t *testing.T, file *os.File, want []byte, random *rand.Rand) {
	for range 25 {
		offset := random.IntN(len(want) + 100)
		for range 4 {
			got := make([]byte, 1+random.IntN(1<<random.IntN(22)))
			n, err := file.ReadAt(got, int64(offset))
			if err != nil && err != io.EOF || !bytes.Equal(got[:n], want[min(offset, len(want)):min(offset+len(got), len(want))]) {
				t.Errorf("%d bytes at %d differ: %v", len(got), offset, err)
				return
			}
			offset += n
		}
	}
}

func TestReadWrongChecksumIsEIO(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	readSpoil(t, dir, "f.scidac", "bad.scidac")
	point := mount(t, dir, "bad.scidac", "mnt", append([]string{"--log-file", "log"}, readSplitFlags...)...)
	for _, name := range []string{"/records/0000/payload", "/npy/0000.npy"} {
		if _, err := os.Open(point + name); !errors.Is(err, syscall.EIO) {
			t.Errorf("expected EIO from the open of %s, found %v", name, err)
		}
	}
	status := string(read(t, point, "status"))
	sums := regexp.MustCompile(`<sum[ab]>(\w+)<`).FindAllSubmatch(read(t, point, "records/0000/checksum"), -1)
	mustSay(t, status, "record 0", "checksum", string(sums[0][1]), string(sums[1][1]))
	if found := regexp.MustCompile(`checksum.*(\b[0-9a-f]{5,8}\b.*){4}`); !found.MatchString(status) {
		t.Errorf("expected both checksums in:\n%s", status)
	}
	mustSay(t, string(read(t, dir, "log")), "record 0", "checksum")
	readMustEqual(t, "raw", read(t, point, "raw/0004.scidac-binary-data"), readFramesOf(read(t, dir, "bad.scidac"))[4].data)
	readMustEqual(t, "an intact record", read(t, point, "records/0001/payload"),
		run(t, dir, qiofs, append([]string{"cat", "f.scidac", "records/0001/payload"}, readSplitFlags...)...))
}

func TestReadWrongChecksumStopsEverydayTools(t *testing.T) {
	dir := workDir(t)
	readFixture(t, dir+"/f.scidac", lattice.Extents{8, 8, 8, 16}, records.Packaging{})
	readSpoil(t, dir, "f.scidac", "bad.scidac")
	mount(t, dir, "bad.scidac", "mnt")
	for _, command := range [][]string{
		{"cp", "mnt/records/0000/payload", "copy"},
		{"dd", "if=mnt/records/0000/payload", "of=/dev/null", "bs=4k"},
		{"dd", "if=mnt/npy/0000.npy", "of=/dev/null", "bs=3M"},
	} {
		mustSay(t, try(t, dir, command[0], command[1:]...).stderr, "Input/output error")
	}
	run(t, dir, python(t), "-c", `
import errno, numpy as np
for read in np.load, np.fromfile, lambda path: np.load(path, mmap_mode="r")[0], lambda path: np.fromfile(open(path, "rb")):
    try: read("mnt/npy/0000.npy")
    except OSError as e: assert e.errno == errno.EIO
    else: assert False`)
}

func TestReadNoVerify(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	readSpoil(t, dir, "f.scidac", "bad.scidac")
	point := mount(t, dir, "bad.scidac", "mnt", "--no-verify", "--byte-order", "big")
	want := readFramesOf(read(t, dir, "bad.scidac"))[4].data
	readMustEqual(t, "the first read", read(t, point, "records/0000/payload"), want)
	readMustEqual(t, "the second read", read(t, point, "records/0000/payload"), want)
}

func TestReadRecordsBeforeDamage(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "head -c -2000 f.scidac > cut.scidac")
	point := mount(t, dir, "cut.scidac", "mnt")
	readMustList(t, point+"/records", "0000")
	readMustEqual(t, "payload", read(t, point, "records/0000/payload"), readLexGauge(binary.NativeEndian))
	mustSay(t, string(read(t, point, "status")), "Damage", "ends early")
	if damage := readInfoOf(t, point).Damage; len(damage) != 1 {
		t.Errorf("expected the damage in info.json, found %q", damage)
	}
}
