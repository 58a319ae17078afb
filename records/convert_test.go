package records

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// sample returns the path of a file that another program wrote.
func sample(t *testing.T, name string) string {
	t.Helper()
	const dir = "../../shared/samples"
	if !disk.Exists(dir) {
		t.Skipf("the samples are not in %s", dir)
	}
	return filepath.Join(dir, name)
}

func convertFile(t testing.TB, f *File, packaging Packaging) string {
	t.Helper()
	path := tempPath(t)
	_, err := Convert(t.Context(), f, path, ConvertOptions{Packaging: packaging})
	check(t, err)
	return path
}

func nativeDIME(extents lattice.Extents) Packaging {
	grid := slices.Repeat(lattice.Extents{1}, len(extents))
	grid[len(grid)-1] = 2
	return Packaging{Container: DIME, Native: true, Order: lattice.EvenOdd, Grid: grid}
}

func TestConversionsComeBackByteForByte(t *testing.T) {
	path := sample(t, "reference/mixed.scidac")
	f := open(t, path, Options{})
	for name, packaging := range map[string]Packaging{
		"chunked": {Container: DIME, ChunkSize: 1001}, "native": nativeDIME(f.Extents()),
		"partfile":          {Volumes: Partfile, Grid: lattice.Extents{1, 2, 1, 2}},
		"chunked multifile": {Container: DIME, ChunkSize: 7, Volumes: Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{2, 2, 1, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			wantSameBytes(t, convertFile(t, open(t, convertFile(t, f, packaging), Options{}), Packaging{}), path)
		})
	}
}

func TestASplitEqualsTheVolumesOfQIO(t *testing.T) {
	path := sample(t, "reference/multi.scidac")
	joined := open(t, convertFile(t, open(t, path, Options{}), Packaging{}), Options{})
	split := convertFile(t, joined, Packaging{Volumes: Multifile, Order: lattice.EvenOdd, Grid: lattice.Extents{1, 2, 1, 2}})
	for node := range 4 {
		suffix := fmt.Sprintf(".vol%04d", node)
		wantSameBytes(t, split+suffix, path+suffix)
	}
}

func TestForeignSamplesConvert(t *testing.T) {
	paths := slices.Concat(must(filepath.Glob(sample(t, "public/*"))), must(filepath.Glob(sample(t, "grid/*"))), must(filepath.Glob(sample(t, "dime/draft-*"))))
	const python = "/usr/bin/python3"
	hasNumPy := exec.Command(python, "-c", "import numpy").Run() == nil
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var options Options
			if strings.Contains(path, "julia-bare") {
				options = Options{Extents: lattice.Extents{4, 4, 4, 4}, WordSize: 8}
			}
			in := open(t, path, options)
			converted := convertFile(t, in, Packaging{})
			out := open(t, converted, Options{}).all()
			if len(out) != len(in.all()) {
				t.Fatalf("%d records became %d", len(in.all()), len(out))
			}
			for n, r := range in.all() {
				if out[n].Kind != r.Kind || out[n].Element != r.Element || !slices.Equal(out[n].Shape, r.Shape) {
					t.Errorf("%+v became %+v", r.Description, out[n].Description)
				}
				wantPayload(t, out[n], littleView, must(readAll(r, littleView)))
			}
			if !hasNumPy {
				t.Skip("the second implementation needs NumPy")
			}
			if output, err := exec.Command(python, sample(t, "../tools/qioref.py"), "strict", converted).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
}

func TestAFailedConversionLeavesNothing(t *testing.T) {
	path := create(t, small, Packaging{}, mixedGroups()...)
	sound, data := open(t, path, Options{}), must(os.ReadFile(path))
	data[frameOf(sound.Record(3), binaryFrame).End-9]++
	damaged := open(t, save(t, tempPath(t), data), Options{})
	for _, packaging := range []Packaging{{}, {Volumes: Multifile, Grid: lattice.Extents{2, 1, 1, 2}}} {
		out := tempPath(t)
		_, err := Convert(t.Context(), damaged, out, ConvertOptions{Packaging: packaging})
		wantError(t, err, ErrChecksum, "record 3", "Salvage")

		ctx, cancel := context.WithCancel(t.Context())
		_, err = Convert(ctx, sound, out, ConvertOptions{Packaging: packaging, Progress: func(int64) { cancel() }})
		wantError(t, err, context.Canceled)
		_, err = Convert(ctx, open(t, create(t, small, Packaging{}), Options{}), out, ConvertOptions{Packaging: packaging})
		wantError(t, err, context.Canceled)
		if left := entriesOf(filepath.Dir(out)); left != nil {
			t.Errorf("left behind: %v", left)
		}

		notes := must(Convert(t.Context(), damaged, out, ConvertOptions{Packaging: packaging, Salvage: true}))
		if len(notes) != 1 || !strings.Contains(notes[0], "record 3") {
			t.Errorf("the notes are %q", notes)
		}
		_, err = Convert(t.Context(), sound, out, ConvertOptions{Packaging: packaging})
		wantError(t, err, os.ErrExist)
		wantGroups(t, open(t, out, Options{}), mixedGroups()[:3]...)
	}
}
