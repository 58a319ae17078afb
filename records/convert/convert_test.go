package convert

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio/write"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unitField writes a LIME file of unit links, and returns its path and the size of its payload.
func unitField(t *testing.T, extents ...int) (path string, size int64) {
	t.Helper()
	d := field.Description{Extents: extents, Element: dtype.Complex128, Shape: []int{4, 3, 3}, Date: "Thu Jan  1 00:00:00 1970 UTC"}
	data := make([]byte, d.Size())
	for link := 0; link < len(data); link += 144 {
		for _, diagonal := range []int{0, 64, 128} {
			binary.BigEndian.PutUint64(data[link+diagonal:], math.Float64bits(1))
		}
	}
	path = filepath.Join(t.TempDir(), "in")
	out, err := write.NewFile(format.Target{Path: path, Extents: extents})
	check(t, err)
	source := field.Source{Description: d, Storage: lattice.Contiguous{Data: data, SiteSize: d.SiteSize()}, BigEndian: true}
	check(t, out.Add(t.Context(), write.Record{Description: d, Source: source}))
	check(t, out.Publish(t.Context()))
	return path, d.Size()
}

func convertFile(ctx context.Context, in, out string, options Options) error {
	return Files(ctx, []string{in}, store.Options{}, out, options)
}

// withProgress returns a context that tells begin of a task's total, and advance of its bytes.
func withProgress(ctx context.Context, begin, advance func(int64)) context.Context {
	return report.To(ctx, report.Listener{Begin: func(_ string, total int64) (func(int64), func()) { begin(total); return advance, nil }})
}

var outputs = map[string]Options{
	"lime": {}, "ildg": {Rows: 2, Float: 32},
	"nersc": {Format: "nersc", Rows: 2}, "milc": {Format: "milc"}, "openqcd": {Format: "openqcd"},
}

func TestNoFaultLeavesPartOfAFile(t *testing.T) {
	in, _ := unitField(t, 2, 2, 2, 2)
	for name, options := range outputs {
		dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
		out := filepath.Join(dir, "out")
		simulated, undo := disktest.Divert(dir)
		var crashes []disktest.Image
		simulated.BeforeCall = func() { crashes = append(crashes, simulated.Crashes(random)...) }
		check(t, convertFile(t.Context(), in, out, options))
		want, calls := disktest.ImageOf(dir)["out"], simulated.Calls
		for _, image := range crashes {
			if data, exists := image["out"]; exists && data != want {
				t.Errorf("%s: a loss of power leaves part of the file", name)
			}
		}
		for _, image := range simulated.Crashes(random) {
			if image["out"] != want {
				t.Errorf("%s: a loss of power undoes a conversion that succeeded", name)
			}
		}
		undo()

		for failAt := range calls {
			disktest.Image{}.Restore(dir)
			simulated, undo := disktest.Divert(dir)
			simulated.FailAt, simulated.Mode = failAt, disktest.Halfway
			err := convertFile(t.Context(), in, out, options)
			undo()
			if data, exists := disktest.ImageOf(dir)["out"]; (exists || err == nil) && data != want {
				t.Errorf("%s: call %d failed, and the result is wrong, with %v", name, failAt, err)
			}
		}
	}
}

func TestProgressAddsUpToWhatWasExpected(t *testing.T) {
	in, size := unitField(t, 8, 8, 8, 10)
	for name, options := range outputs {
		var expected, done int64
		ctx := withProgress(t.Context(), func(total int64) { expected = total }, func(bytes int64) { done += bytes })
		check(t, convertFile(ctx, in, filepath.Join(t.TempDir(), "out"), options))
		if expected != size || done != size {
			t.Errorf("%s: expected %d and did %d of %d bytes", name, expected, done, size)
		}
	}
}

// An append or a touch leaves the record as it was. Any other change must not reach the output unseen.
func TestAnInputThatChangesMeanwhile(t *testing.T) {
	for _, spoil := range []bool{false, true} {
		in, _ := unitField(t, 8, 8, 8, 10)
		want, err := os.ReadFile(in)
		check(t, err)
		change := sync.OnceValue(func() error {
			file, err := os.OpenFile(in, os.O_WRONLY, 0)
			if err == nil && spoil {
				_, err = file.WriteAt([]byte("spoilt"), int64(len(want))-10000)
			}
			return errors.Join(err, file.Close(), os.Chtimes(in, time.Time{}, time.Unix(1, 0)))
		})
		out := filepath.Join(t.TempDir(), "out")
		err = convertFile(withProgress(t.Context(), func(int64) {}, func(int64) { _ = change() }), in, out, Options{})
		check(t, change())
		got, _ := os.ReadFile(out)
		refused := got == nil && (errors.Is(err, errs.ErrChanged) || errors.Is(err, errs.ErrChecksum))
		if spoil && !refused || !spoil && string(got) != string(want) {
			t.Errorf("spoilt %v: %d bytes were written, with %v", spoil, len(got), err)
		}
	}
}

func TestABareRecordTakesItsColoursFromItsSize(t *testing.T) {
	for words, colors := range map[int]int{8: 0, 32: 2, 48: 0, 72: 3, 73: 0, 128: 4} {
		d, err := asGauge(field.Description{Extents: lattice.Extents{2, 2, 2, 2}, Element: dtype.Float32, Shape: []int{words}})
		if links, _ := field.LinksOf(d); (err != nil) != (colors == 0) || links.Colors != colors {
			t.Errorf("%d words: got %v, %v", words, d.Shape, err)
		}
	}
}
