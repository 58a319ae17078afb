package records

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
)

// smallFolders returns count inputs of a few bytes each, and a file for them that has the first.
func smallFolders(t testing.TB, count int) (path string, inputs []Input) {
	extents, folder := lattice.Extents{2, 2, 2, 2}, t.TempDir()
	binx, err := Description{Extents: extents, Element: dtype.Float64}.BinX(View{})
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"binx.xml": binx, "record.xml": []byte("<a/>"), "payload": make([]byte, 128)} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for range count {
		inputs = append(inputs, Input{Path: folder})
	}
	path = filepath.Join(t.TempDir(), "f")
	if err := Put(t.Context(), path, PutOptions{Create: true, Extents: extents}, inputs[0]); err != nil {
		t.Fatal(err)
	}
	return path, inputs
}

func TestPutSyncsAsOftenForManyRecordsAsForTwo(t *testing.T) {
	var syncs []int
	for _, count := range []int{2, 500} {
		path, inputs := smallFolders(t, count)
		simulated, undo := disktest.Divert(filepath.Dir(path))
		err := Put(t.Context(), path, PutOptions{}, inputs...)
		undo()
		if err != nil {
			t.Fatal(err)
		}
		file, err := Open(path, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if found := file.NumRecords(); found != count+1 {
			t.Errorf("expected %d records, found %d", count+1, found)
		}
		file.Close()
		syncs = append(syncs, simulated.Syncs)
	}
	if syncs[0] == 0 || syncs[1] > syncs[0] {
		t.Errorf("the syncs were %v", syncs)
	}
}

func BenchmarkPutSmallRecords(b *testing.B) {
	_, inputs := smallFolders(b, 10_000)
	for b.Loop() {
		path, _ := smallFolders(b, 1)
		if err := Put(b.Context(), path, PutOptions{}, inputs...); err != nil {
			b.Fatal(err)
		}
	}
}
