package tests

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/lattice"
)

// A readSample is a row of expected.tsv.
type readSample struct{ record, kind, dims, size, checksum, lex, grid, evenOdd string }

func TestReadSamplesInBothViews(t *testing.T) {
	files := map[string][]readSample{}
	for _, line := range strings.Split(strings.TrimRight(string(read(t, shared(t, "samples/expected.tsv"))), "\n"), "\n")[1:] {
		c := strings.Split(line, "\t")
		files[c[0]] = append(files[c[0]], readSample{c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8]})
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		t.Run(name, func(t *testing.T) {
			dir, path, rows := workDir(t), shared(t, "samples/"+name), files[name]
			lex := mount(t, dir, path, "lex", "--byte-order", "little")
			readCheckSamples(t, lex, rows, func(row readSample) string { return row.lex })
			if grid := rows[0].grid; grid != "-" {
				split := mount(t, dir, path, "split", "--byte-order", "little", "--order", "even-odd", "--grid", grid)
				readCheckSamples(t, split, rows, func(row readSample) string { return row.evenOdd })
			}
		})
	}
}

func readCheckSamples(t *testing.T, point string, rows []readSample, hash func(readSample) string) {
	info := readInfoOf(t, point)
	if len(info.Records) != len(rows) {
		t.Fatalf("expected %d records, found %d", len(rows), len(info.Records))
	}
	for n, row := range rows {
		r := info.Records[n]
		payload := read(t, point, "records", r.Name, "payload")
		readMustEqual(t, point+" "+r.Name,
			fmt.Sprintf("%d %s %d %d %s %x", n, r.Kind, r.Size, len(payload), r.Checksum, sha256.Sum256(payload)),
			strings.Join([]string{row.record, row.kind, row.size, row.size, strings.Replace(row.checksum, "ok", "stored", 1), hash(row)}, " "))
		if row.dims != "-" {
			readMustEqual(t, "extents", lattice.Extents(info.Extents).String(), row.dims)
		}
		array := read(t, point, "npy", r.Name+".npy")
		readMustEqual(t, "the data of the array", array[10+binary.LittleEndian.Uint16(array[8:]):], payload)
	}
}

func TestReadPlaquetteInNumPy(t *testing.T) {
	dir := workDir(t)
	mount(t, dir, shared(t, "samples/public/chroma-gauge.ildg"), "mnt")
	for _, mode := range []string{"None", strconv.Quote("r")} {
		readMustEqual(t, "the plaquette with mmap_mode="+mode, run(t, dir, python(t), "-c", `
import numpy as np
u = np.load("mnt/npy/0000.npy", mmap_mode=`+mode+`)
link = lambda mu: u[..., mu, :, :].astype(complex)
step = lambda a, mu: np.roll(a, -1, axis=3 - mu)
planes = [np.sum((link(m) @ step(link(n), m)) * (link(n) @ step(link(m), n)).conj(), axis=(-1, -2)).real.mean() / 3
          for m in range(4) for n in range(m)]
print("%.6f" % np.mean(planes))`), "0.994804\n")
	}
}
