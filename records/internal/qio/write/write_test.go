package write

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/packing"
)

var extents = lattice.Extents{4, 2, 6, 4}

// packagings has each way in which a payload can be cut up.
var packagings = map[string]packing.Packaging{
	"plain":       {},
	"chunks":      {Container: packing.DIME, ChunkSize: 10_001},
	"native":      {Container: packing.DIME, Native: true, Order: lattice.EvenOdd},
	"many open":   {Volumes: packing.Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{2, 1, 3, 2}},
	"chunked set": {Container: packing.DIME, ChunkSize: 30_000, Volumes: packing.Partfile, Grid: lattice.Extents{2, 1, 1, 1}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, steps ...error) {
	t.Helper()
	if err := errors.Join(steps...); err != nil {
		t.Fatal(err)
	}
}

// noisy returns a record with a Source, and its bytes in rank order.
func noisy(kind field.Kind, words int) (Record, []byte) {
	d := field.Description{Kind: kind, Extents: extents, Element: dtype.Float64, Shape: []int{words}, Date: "today"}
	if kind == field.Hypercube {
		d.Box = lattice.Box{Lower: []int{0, 0, 1, 1}, Upper: []int{1, 1, 5, 3}}
	}
	data := make([]byte, d.Size())
	_, _ = rand.NewChaCha8([32]byte{byte(words)}).Read(data)
	return Record{Description: d, Source: field.Source{Description: d, Storage: lattice.Contiguous{Data: data, SiteSize: d.SiteSize()}, BigEndian: true}}, data
}

// quickDir returns a directory in which syncs cost nothing.
func quickDir(t *testing.T) string {
	dir := t.TempDir()
	_, undo := disktest.Divert(dir)
	t.Cleanup(undo)
	return dir
}

// made returns the files that hold these records.
func made(t *testing.T, p packing.Packaging, records ...Record) (dir string) {
	dir = quickDir(t)
	f := must(NewFile(format.Target{Path: filepath.Join(dir, "f"), Extents: extents, Packaging: p}))
	for _, r := range records {
		check(t, f.Add(t.Context(), r))
	}
	check(t, f.Publish(t.Context()), f.Abandon())
	return dir
}

func wantSameFiles(t *testing.T, got, want string) {
	t.Helper()
	a, b := disktest.ImageOf(got), disktest.ImageOf(want)
	for name := range b {
		if a[name] != b[name] || len(a) != len(b) {
			t.Fatalf("%s differs, among %d files for %d", name, len(a), len(b))
		}
	}
}

// streaming gives a record's data as a stream wherever it may.
func streaming(r Record, data []byte) Record {
	source := r.Source
	r.Source, r.Open = field.Source{}, func(_ context.Context, inRankOrder bool, store func(Data) error) error {
		if inRankOrder {
			return store(Data{Source: field.Source{BigEndian: true}, Stream: bytes.NewReader(data)})
		}
		return store(Data{Source: source})
	}
	return r
}

func TestAStreamEqualsASource(t *testing.T) {
	var sources, streams []Record
	for _, c := range []struct {
		kind  field.Kind
		words int
	}{{field.Field, 1}, {field.Field, 700}, {field.Hypercube, 2}, {field.Hypercube, 600}, {field.Global, 5}} {
		r, data := noisy(c.kind, c.words)
		sources, streams = append(sources, r), append(streams, streaming(r, data))
	}
	for name, p := range packagings {
		t.Run(name, func(t *testing.T) {
			want, appended := made(t, p, sources...), made(t, p)
			wantSameFiles(t, made(t, p, streams...), want)
			w := must(Open(filepath.Join(appended, "f"), Options{Packaging: p}))
			check(t, w.Append(t.Context(), streams...), w.Close())
			wantSameFiles(t, appended, want)
		})
	}
}

func TestAFailedAddLeavesNothing(t *testing.T) {
	good, _ := noisy(field.Field, 3)
	bad, _ := noisy(field.Field, 200)
	refusal := errors.New("no")
	bad.Confirm = func(lattice.Checksum) error { return refusal }
	for _, p := range packagings {
		dir := quickDir(t)
		f := must(NewFile(format.Target{Path: filepath.Join(dir, "f"), Extents: extents, Packaging: p}))
		for _, r := range []Record{bad, good, bad} {
			if err := f.Add(t.Context(), r); errors.Is(err, refusal) != (r.Confirm != nil) {
				t.Fatal(err)
			}
		}
		check(t, f.Publish(t.Context()))
		wantSameFiles(t, dir, made(t, p, good))
	}
}

func TestStoredBytesAreCopiedAsTheyAre(t *testing.T) {
	r, data := noisy(field.Field, 200)
	path := filepath.Join(t.TempDir(), "stored")
	check(t, os.WriteFile(path, append([]byte("odd"), data...), 0o644))
	file := must(disk.OpenContents(path))
	defer file.Close()
	copied := r
	copied.Stored = disk.SpanOf(file, "", 3, int64(len(data)))
	for _, p := range packagings {
		dir := t.TempDir() // a real disk, so that the kernel copies
		f := must(NewFile(format.Target{Path: filepath.Join(dir, "f"), Extents: extents, Packaging: p}))
		check(t, f.Add(t.Context(), copied), f.Publish(t.Context()))
		wantSameFiles(t, dir, made(t, p, r))
	}
}
