package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// A scale is the size of the inputs, and the effort spent on a case.
type scale struct {
	gaugeExtents, vectorExtents lattice.Extents
	// The larger count of each case that compares a count with its tenth.
	smallRecords, sets, listed, bareRecords int
	rounds                                  int
	patience                                time.Duration // a case that has taken this long starts no further round
}

var (
	fullScale  = scale{lattice.Extents{32, 32, 32, 64}, lattice.Extents{48, 48, 48, 96}, 10_000, 500, 100_000, 1_000_000, 5, 10 * time.Second}
	quickScale = scale{lattice.Extents{32, 32, 16, 32}, lattice.Extents{32, 32, 32, 96}, 2_000, 500, 20_000, 200_000, 3, time.Second}
	tinyScale  = scale{lattice.Extents{8, 8, 8, 32}, lattice.Extents{8, 8, 8, 16}, 50, 10, 200, 2_000, 1, 0}
)

func (s scale) gauge() records.Description { return gaugeField(s.gaugeExtents) }

func (s scale) vector() records.Description {
	return records.Description{Extents: s.vectorExtents, Element: dtype.Complex64, Shape: []int{3}}
}

func gaugeField(extents lattice.Extents) records.Description {
	return records.Description{Extents: extents, Element: dtype.Complex128, Shape: []int{4, 3, 3}}
}

// withTime returns the gauge field's extents with another number of time slices.
func (s scale) withTime(slices int) lattice.Extents {
	return append(s.gaugeExtents[:3:3], slices)
}

// small is a record of 64 bytes.
var small = records.Description{Extents: lattice.Extents{2, 2, 2, 2}, Element: dtype.Float32}

const (
	evenOdd   = "--order even-odd --grid 1,2,2,2"
	fourNodes = "--order even-odd --grid 1,1,2,2"
)

//go:embed testdata/fread.c
var freadSource []byte

// with makes an input before a trial's clock starts.
func (b *bench) with(input string, inner trial) trial {
	return func() float64 {
		start := time.Now()
		b.input(input)
		b.making += time.Since(start)
		return inner()
	}
}

// input makes a file or a folder the first time that it is needed, and returns its name.
func (b *bench) input(name string) string {
	if !b.made[name] {
		b.make(name)
		// Writers give their pages back, and the cases want them in the page cache.
		b.sh(fmt.Sprintf(`sync; find . -type f -size +1M \( -path './%s' -o -path './%[1]s.vol*' -o -path './%[1]s/*' \) -exec cat {} + >/dev/null`, name))
		b.made[name] = true
	}
	return name
}

// conversions are the flags that make the input NAME.SUFFIX from NAME.
var conversions = map[string]string{
	"set":     "--volumes multifile --order even-odd --grid 2,2,2,2",
	"dime":    "--container dime --chunk 65537",
	"nersc":   "--format nersc --rows 2",
	"milc":    "--format milc --float 32",
	"openqcd": "--format openqcd",
}

func (b *bench) make(name string) {
	if from, suffix, isConverted := strings.Cut(name, "."); isConverted {
		b.sh(fmt.Sprintf("qiofs convert %s %s %s", b.input(from), name, conversions[suffix]))
		return
	}
	kind, number, _ := strings.Cut(name, "=")
	var n int
	_, _ = fmt.Sscan(number, &n) // most inputs have no number
	switch kind {
	case "gauge":
		b.writeGauge(name, b.gaugeExtents, 1)
	case "slices":
		b.writeGauge(name, b.withTime(n), 1)
	case "four-records":
		b.writeGauge(name, b.withTime(n), 4)
	case "vector":
		b.writeRandom(name, b.vector())
	case "small":
		b.writeRandom(name, small)
	case "folder":
		b.unpack("gauge", name, evenOdd)
	case "nodes":
		b.sh(fmt.Sprintf("mkdir nodes; for i in 0 1 2 3; do qiofs cat %s records/0000/payload %s --node $i >nodes/$i; done", b.input("gauge"), fourNodes))
	case "small-folder":
		b.unpack("small", name, "")
	case "folders":
		b.copyFolder(name, n)
	case "records":
		b.writeMany(name, n)
	case "bare":
		b.writeBare(name, n)
	case "sets":
		b.linkSets(name, n)
	case "fread":
		check(os.WriteFile(b.path("fread.c"), freadSource, 0o600))
		b.sh("cc -O2 -o bin/fread fread.c")
	default:
		panic("there is no input " + name)
	}
}

// counted names an input that comes in several sizes.
func counted(kind string, n int) string { return fmt.Sprintf("%s=%d", kind, n) }

// writeGauge writes true SU(3) links, since a format that drops a row takes no others.
func (b *bench) writeGauge(name string, extents lattice.Extents, count int) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := make([][9]complex128, 4099)
	for i := range pool {
		pool[i] = randomLink(random)
	}
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: extents})
	check(err)
	defer w.Close()
	for range count {
		check(records.WriteSites(w, records.Group{Description: gaugeField(extents)}, records.Serial, func(_ []int, links []complex128) {
			for link := range slices.Chunk(links, 9) {
				copy(link, pool[random.IntN(len(pool))][:])
			}
		}))
	}
}

// randomLink makes two random rows orthonormal. The third is the conjugate of their cross product.
func randomLink(random *rand.Rand) (u [9]complex128) {
	for i := range 6 {
		u[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	dot := func(a, b []complex128) complex128 {
		return cmplx.Conj(a[0])*b[0] + cmplx.Conj(a[1])*b[1] + cmplx.Conj(a[2])*b[2]
	}
	normalise := func(row []complex128) {
		norm := cmplx.Sqrt(dot(row, row))
		for i := range row {
			row[i] /= norm
		}
	}
	first, second := u[0:3], u[3:6]
	normalise(first)
	overlap := dot(first, second)
	for i := range second {
		second[i] -= overlap * first[i]
	}
	normalise(second)
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		u[6+i] = cmplx.Conj(first[j]*second[k] - first[k]*second[j])
	}
	return u
}

func (b *bench) writeRandom(name string, d records.Description) {
	data := make([]byte, d.Size())
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: d.Extents})
	check(err)
	check(errors.Join(w.Append(records.Group{Description: d, Data: data}), w.Close()))
}

// unpack makes a folder of an input's first record, as cp -r from a mount would.
func (b *bench) unpack(input, folder, view string) {
	b.sh(fmt.Sprintf("mkdir %s; for f in binx.xml payload record.xml; do qiofs cat %s records/0000/$f %s >%[1]s/$f; done", folder, b.input(input), view))
}

// copyFolder fills a directory with folders of the small record.
func (b *bench) copyFolder(dir string, count int) {
	folder := os.DirFS(b.path(b.input("small-folder")))
	for n := range count {
		check(os.CopyFS(b.path(fmt.Sprintf("%s/%06d", dir, n)), folder))
	}
}

// writeMany repeats the bytes of one record, which spares a sync for each.
func (b *bench) writeMany(name string, count int) {
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: small.Extents})
	check(err)
	header, err := os.ReadFile(b.path(name))
	check(errors.Join(err, w.Append(records.Group{Description: small, Data: make([]byte, small.Size())}), w.Close()))
	file, err := os.ReadFile(b.path(name))
	check(err)
	check(os.WriteFile(b.path(name), append(header, bytes.Repeat(file[len(header):], count)...), 0o600))
}

// writeBare adds the shortest records that there are to a DIME file: 44 bytes of header, and no data.
func (b *bench) writeBare(name string, count int) {
	const bare = "\x08\x10\x00\x00\x00\x00\x00\x1e\x00\x00\x00\x00application/scidac-binary-data\x00\x00"
	file, err := os.ReadFile(b.path(b.input("small.dime")))
	check(err)
	check(os.WriteFile(b.path(name), append(file, strings.Repeat(bare, count-1)...), 0o600))
}

// linkSets fills a directory with sets of 16 volumes.
func (b *bench) linkSets(dir string, count int) {
	set := b.path(b.input("small.set"))
	check(os.Mkdir(b.path(dir), 0o700))
	for n := range count {
		for volume := range 16 {
			check(os.Link(fmt.Sprintf("%s.vol%04d", set, volume), b.path(fmt.Sprintf("%s/conf.%d.vol%04d", dir, n, volume))))
		}
	}
}
