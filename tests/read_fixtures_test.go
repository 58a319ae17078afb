package tests

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

const (
	readFileXML    = "<title>a fixture</title>"
	readGaugeXML   = "<info>links</info>"
	readGaugeWords = 72
)

var readExtents = lattice.Extents{4, 6, 2, 8}

// readFixture writes three records: a gauge field whose words count up from 0
// in rank order, a float32 field of ranks, and the global integers 1, 2, 3.
func readFixture(t testing.TB, path string, extents lattice.Extents, packaging records.Packaging) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: extents, XML: []byte(readFileXML), Packaging: packaging})
	must(t, err)
	gauge := records.Group{Description: records.Description{Shape: []int{4, 3, 3}}, XML: []byte(readGaugeXML)}
	must(t, records.WriteSites(w, gauge, records.Serial, func(coords []int, site []complex128) {
		first := float64(extents.Rank(coords) * readGaugeWords)
		for k := range site {
			site[k] = complex(first+float64(2*k), first+float64(2*k+1))
		}
	}))
	must(t, records.WriteSites(w, records.Group{XML: []byte("<ranks/>")}, records.Serial, func(coords []int, site []float32) {
		site[0] = float32(extents.Rank(coords))
	}))
	must(t, records.Write(w, records.Group{Description: records.Description{Kind: records.Global}}, []int32{1, 2, 3}))
	must(t, w.Close())
}

// readWithFixture puts the plain fixture in a directory, as f.scidac.
func readWithFixture(t testing.TB, dir string) string {
	t.Helper()
	readFixture(t, filepath.Join(dir, "f.scidac"), readExtents, records.Packaging{})
	return dir
}

// readRanks lists the ranks of four-dimensional sites in the order of a view, by the definition.
func readRanks(extents, grid lattice.Extents, evenOdd bool) []int {
	ranks, keys := make([]int, extents.Volume()), make([]int, extents.Volume())
	for rank := range ranks {
		node, nodes, parity := 0, 1, 0
		for axis, rest := 0, rank; axis < len(extents); axis, rest = axis+1, rest/extents[axis] {
			x := rest % extents[axis]
			node, nodes, parity = node+nodes*(x/(extents[axis]/grid[axis])), nodes*grid[axis], parity+x
		}
		if ranks[rank], keys[rank] = rank, 2*node; evenOdd {
			keys[rank] += parity % 2
		}
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return keys[a] - keys[b] })
	return ranks
}

// readGauge is the fixture's first payload, with its sites in the given order.
func readGauge(ranks []int, order binary.ByteOrder) []byte {
	words := make([]float64, 0, len(ranks)*readGaugeWords)
	for _, rank := range ranks {
		for k := range readGaugeWords {
			words = append(words, float64(rank*readGaugeWords+k))
		}
	}
	data, _ := binary.Append(nil, order, words)
	return data
}

func readLexGauge(order binary.ByteOrder) []byte {
	return readGauge(readRanks(readExtents, lattice.Extents{1, 1, 1, 1}, false), order)
}

// readSplitFlags ask for the view that readSplitGauge gives.
var readSplitFlags = []string{"--order", "even-odd", "--grid", "1,3,1,2"}

func readSplitGauge() []byte {
	return readGauge(readRanks(readExtents, lattice.Extents{1, 3, 1, 2}, true), binary.NativeEndian)
}

// readSpoil copies the fixture with one bit of its gauge field changed.
func readSpoil(t testing.TB, dir, from, to string) {
	t.Helper()
	data := read(t, dir, from)
	data[len(data)/2] ^= 1
	must(t, os.WriteFile(filepath.Join(dir, to), data, 0o644))
}

type readFrame struct{ kind, data string }

func readWriteFrames(t testing.TB, path string, frames ...readFrame) {
	t.Helper()
	var file bytes.Buffer
	for _, f := range frames {
		w, err := lime.Format().NewWriter(&file, frame.Header{Type: f.kind, Begins: true, Ends: true, Length: int64(len(f.data))})
		must(t, err)
		_, err = w.Write([]byte(f.data))
		must(t, err)
		must(t, w.Close())
	}
	must(t, os.WriteFile(path, file.Bytes(), 0o644))
}

// readFramesOf takes a LIME file apart without the code under test.
func readFramesOf(data []byte) (frames []readFrame) {
	for len(data) > 0 {
		length := binary.BigEndian.Uint64(data[8:])
		frames = append(frames, readFrame{strings.TrimRight(string(data[16:144]), "\x00"), string(data[144:][:length])})
		data = data[144+(length+7)&^7:]
	}
	return frames
}

type readInfo struct {
	File, Container string
	Extents         []int
	Volumes         int
	View            struct {
		Order     string
		Grid      []int
		ByteOrder string `json:"byte_order"`
	}
	Records []readRecordInfo
	Damage  []string
}

type readRecordInfo struct {
	Name, Kind, Datatype, Dtype, Checksum string
	Shape                                 []int
	Size                                  int64
}

func readInfoOf(t testing.TB, point string) (info readInfo) {
	t.Helper()
	must(t, json.Unmarshal(read(t, point, "info.json"), &info))
	return info
}

// readFilesUnder lists the regular files under a directory, relative to it.
func readFilesUnder(t testing.TB, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// readMustList checks the names in a directory, which are given with spaces between them.
func readMustList(t testing.TB, dir, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(run(t, "/", "ls", "-A", dir)), " "); got != want {
		t.Errorf("%s: expected %q, found %q", dir, want, got)
	}
}

func readMustEqual[A, B string | []byte](t testing.TB, what string, got A, want B) {
	t.Helper()
	if string(got) != string(want) {
		t.Errorf("%s: expected %d bytes, %.200q, found %d, %.200q", what, len(want), want, len(got), got)
	}
}
