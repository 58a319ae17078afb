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

func readRange(t *testing.T, path string, offset, length int64) error {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	_, err = file.ReadAt(make([]byte, length), offset)
	return err
}

func TestReadWrongChecksumIsEIO(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	readSpoil(t, dir, "f.scidac", "bad.scidac")
	point := mount(t, dir, "bad.scidac", "mnt", append([]string{"--log-file", "log"}, readSplitFlags...)...)
	payload, size := point+"/records/0000/payload", int64(len(readSplitGauge()))
	for _, err := range []error{readRange(t, payload, size-1, 1), readRange(t, payload, 0, 8), readRange(t, point+"/npy/0000.npy", 4096, 8)} {
		if !errors.Is(err, syscall.EIO) {
			t.Errorf("expected EIO from the read of the last byte and from later ones, found %v", err)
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
	for _, command := range [][]string{
		{"cp", "mnt/records/0000/payload", "copy"},
		{"dd", "if=mnt/records/0000/payload", "of=/dev/null", "bs=4k"},
		{"dd", "if=mnt/npy/0000.npy", "of=/dev/null", "bs=3M"},
	} {
		for _, cache := range []string{"--direct", "--direct=false"} {
			point := mount(t, dir, "bad.scidac", "mnt", cache)
			for range 2 {
				mustSay(t, try(t, dir, command[0], command[1:]...).stderr, "Input/output error")
			}
			mustSay(t, string(read(t, point, "status")), "record 0", "checksum")
			unmount(t, point)
		}
	}
	for _, call := range []string{
		`load("mnt/npy/0000.npy")`, `fromfile("mnt/records/0000/payload")`, `frombuffer(pathlib.Path("mnt/records/0000/payload").read_bytes())`,
	} {
		for _, cache := range []string{"--direct", "--direct=false"} {
			point := mount(t, dir, "bad.scidac", "mnt", cache)
			if r := try(t, dir, python(t), "-c", "import numpy, pathlib; numpy."+call); r.code == 0 {
				t.Errorf("with %s, numpy.%s gave a damaged array", cache, call)
			}
			mustSay(t, string(read(t, point, "status")), "record 0", "checksum")
			unmount(t, point)
		}
	}
}

func TestReadShortCountIsFollowedByEIO(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	readFixture(t, dir+"/f.scidac", readLargeExtents, records.Packaging{})
	readSpoil(t, dir, "f.scidac", "bad.scidac")
	for _, cache := range []string{"--direct", "--direct=false"} {
		file, err := os.Open(mount(t, dir, "bad.scidac", "mnt"+cache, cache) + "/records/0000/payload")
		must(t, err)
		buffer := make([]byte, readLargeExtents.Volume()*readGaugeWords*8)
		n, err := io.ReadFull(file, buffer)
		_, again := file.Read(buffer)
		if n == len(buffer) || !errors.Is(err, syscall.EIO) || !errors.Is(again, syscall.EIO) {
			t.Errorf("%s: %d bytes and %v, then %v", cache, n, err, again)
		}
		file.Close()
	}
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
