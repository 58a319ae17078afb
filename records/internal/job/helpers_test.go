package job_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// All tests write a gauge field on two nodes, whose rows alternate in the file.
const (
	nodes    = 2
	nodeSize = 2 * 2 * 2 * 4 * 288
)

var (
	extents = lattice.Extents{4, 2, 2, 4}
	gauge   = records.Description{Element: dtype.Complex64, Shape: []int{4, 3, 3}}
	view    = records.View{Layout: "quda", Grid: lattice.Extents{2, 1, 1, 1}}

	packagings = map[string]records.Packaging{
		"single":    {},
		"multifile": {Volumes: records.Multifile, Order: lattice.EvenOdd, Grid: view.Grid, NodeOrder: lattice.TFastest},
	}
)

// dataOf returns one node's bytes of the field that a seed stands for.
func dataOf(seed byte, node int) []byte {
	data := make([]byte, nodeSize)
	_, _ = rand.NewChaCha8([32]byte{seed, byte(node)}).Read(data)
	return data
}

func inputFrom(r io.Reader) records.Input {
	return records.Input{Reader: r, Description: gauge, View: view}
}

func partOf(seed byte, node int) records.Input { return inputFrom(bytes.NewReader(dataOf(seed, node))) }

func wholeOf(seed byte) records.Input {
	return inputFrom(bytes.NewReader(append(dataOf(seed, 0), dataOf(seed, 1)...)))
}

func jobIn(dir string, p records.Packaging) records.Job {
	return records.Job{Path: filepath.Join(dir, "f"), Name: "run", PutOptions: records.PutOptions{Create: true, Extents: extents, Packaging: p}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("expected an error with %q, found %v", phrase, err)
	}
}

func put(t *testing.T, j records.Job, seed byte, node int) error {
	_, err := j.Put(t.Context(), node, partOf(seed, node))
	return err
}

// appendAlone adds a record as a single process does.
func appendAlone(t *testing.T, j records.Job, seed byte) error {
	return records.Put(t.Context(), j.Path, records.PutOptions{}, wholeOf(seed))
}

// seedsIn checks that a file is sound, and says which field each of its records is.
func seedsIn(t *testing.T, path string) (seeds string) {
	t.Helper()
	file, err := records.Open(path, records.Options{})
	must(t, err)
	defer file.Close()
	if damage := file.Damage(); len(damage) > 0 {
		t.Fatal(damage)
	}
	for n := range file.NumRecords() {
		r := file.Record(n)
		payload, err := r.Payload(view)
		must(t, err)
		var data bytes.Buffer
		_, err = payload.WriteTo(&data)
		must(t, err)
		seed := byte('?')
		for _, s := range []byte("abc") {
			if bytes.Equal(data.Bytes(), append(dataOf(s, 0), dataOf(s, 1)...)) {
				seed = s
			}
		}
		seeds += string(seed)
	}
	return seeds
}

func mustHold(t *testing.T, j records.Job, want string) {
	t.Helper()
	if found := seedsIn(t, j.Path); found != want {
		t.Fatalf("expected the records %q, found %q", want, found)
	}
}

var date = regexp.MustCompile(`<date>[^<]*</date>`)

// filesIn returns the contents of a directory's entries, without dates. It leaves
// out the receipts, and the temporary files that only a killed process leaves.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".qiofs-partial-") && !strings.HasSuffix(name, ".jobs") {
			data, _ := os.ReadFile(filepath.Join(dir, name)) // a directory shows as empty
			files[name] = date.ReplaceAllString(string(data), "")
		}
	}
	return files
}
