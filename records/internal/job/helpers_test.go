package job_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// Most tests write a gauge field on three nodes, whose rows alternate in the file.
const (
	nodes    = 3
	nodeSize = 2 * 2 * 2 * 2 * 288
)

var (
	extents = lattice.Extents{6, 2, 2, 2}
	gauge   = records.Description{Element: dtype.Complex64, Shape: []int{4, 3, 3}}
	view    = records.View{Layout: "quda", Grid: lattice.Extents{3, 1, 1, 1}}

	packagings = map[string]records.Packaging{"single": {}, "multifile": {Volumes: records.Multifile, Grid: view.Grid}}
)

// dataOf returns one node's bytes of the field that a seed stands for. They are finite numbers.
func dataOf(seed byte, node int) []byte {
	data := make([]byte, nodeSize)
	_, _ = rand.NewChaCha8([32]byte{seed, byte(node)}).Read(data)
	for i := range data {
		data[i] &^= 0x40
	}
	return data
}

func wholeOf(seed byte) (data []byte) {
	for node := range nodes {
		data = append(data, dataOf(seed, node)...)
	}
	return data
}

func inputFrom(r io.Reader) records.Input {
	return records.Input{Reader: r, Description: gauge, View: view}
}

func jobIn(dir string, p records.Packaging) records.Job {
	return records.Job{Path: filepath.Join(dir, "f"), Name: "run <7>/..", PutOptions: records.PutOptions{Create: true, Extents: extents, Packaging: p}}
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

func putOne(t *testing.T, j records.Job, seed byte, node int) error {
	_, err := j.Put(t.Context(), node, inputFrom(bytes.NewReader(dataOf(seed, node))))
	return err
}

func put(t *testing.T, j records.Job, seed byte, nodes ...int) {
	t.Helper()
	for _, node := range nodes {
		must(t, putOne(t, j, seed, node))
	}
}

// putAlone adds a record as a single process does.
func putAlone(t *testing.T, j records.Job, seed byte) error {
	return records.Put(t.Context(), j.Path, records.PutOptions{Append: true, Extents: extents, Packaging: j.Packaging}, inputFrom(bytes.NewReader(wholeOf(seed))))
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
		payload, err := file.Record(n).Payload(view)
		must(t, err)
		var data bytes.Buffer
		_, err = payload.WriteTo(&data)
		must(t, err)
		seed := byte('?')
		for _, s := range []byte("abc") {
			if bytes.Equal(data.Bytes(), wholeOf(s)) {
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

// mustBeTidy allows only the temporary files that a killed process leaves.
func mustBeTidy(t *testing.T, j records.Job) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(j.Path))
	must(t, err)
	for _, entry := range entries {
		if name := entry.Name(); name[0] == '.' && !strings.HasPrefix(name, ".qiofs-partial-") && !strings.HasSuffix(name, ".lock") {
			t.Fatalf("the job left %s", name)
		}
	}
}

func mustAwait(t *testing.T, j records.Job, phrase string) {
	t.Helper()
	status, err := records.PendingJob(j.Path)
	if err != nil || status == nil || !strings.Contains(status.String(), phrase) {
		t.Fatalf("expected a status with %q, found %v, %v", phrase, status, err)
	}
}

// twoHosts returns a directory, and two mounts of it that share no locks and remember names
// and sizes for longer than a test runs. Where they cannot be made, all three are the same.
func twoHosts(t *testing.T) (disk string, hosts [2]string) {
	t.Helper()
	disk = t.TempDir()
	for i := range hosts {
		host := t.TempDir()
		output, err := exec.Command("bindfs", "--no-allow-other", "-o", "attr_timeout=600,entry_timeout=600,negative_timeout=600", disk, host).CombinedOutput()
		if err != nil {
			if t.Logf("there is only one host, for want of bindfs: %v %s", err, output); os.Getenv("CI") == "true" {
				t.FailNow()
			}
			return disk, [2]string{disk, disk}
		}
		t.Cleanup(func() { must(t, exec.Command("fusermount3", "-uz", host).Run()) })
		hosts[i] = host
	}
	return disk, hosts
}
