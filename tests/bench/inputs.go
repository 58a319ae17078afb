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
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// A scale is the size of the inputs, and the effort spent on a case.
type scale struct {
	gaugeExtents, vectorsExtents lattice.Extents
	smallRecords, listed         int
	rounds                       int
	patience                     time.Duration // a case that has taken this long starts no further round
}

var (
	fullScale  = scale{lattice.Extents{32, 32, 32, 64}, lattice.Extents{16, 16, 16, 24}, 10_000, 100_000, 5, 9 * time.Second}
	quickScale = scale{lattice.Extents{32, 32, 16, 32}, lattice.Extents{16, 16, 8, 16}, 2_000, 20_000, 3, time.Second}
	tinyScale  = scale{lattice.Extents{8, 8, 8, 32}, lattice.Extents{4, 4, 4, 8}, 50, 200, 1, 0}
)

func (s scale) gauge() records.Description { return gaugeField(s.gaugeExtents) }

// vectors is one record of 256 colour vectors, as eigenvectors of the Laplacian are stored.
func (s scale) vectors() records.Description {
	return records.Description{Extents: s.vectorsExtents, Element: dtype.Complex64, Shape: []int{256, 3}}
}

func gaugeField(extents lattice.Extents) records.Description {
	return records.Description{Extents: extents, Element: dtype.Complex128, Shape: []int{4, 3, 3}}
}

// eighth returns the extents of an eighth of the gauge field.
func (s scale) eighth() lattice.Extents { return append(s.gaugeExtents[:3:3], s.gaugeExtents[3]/8) }

// small is a record of 64 bytes.
var small = records.Description{Extents: lattice.Extents{2, 2, 2, 2}, Element: dtype.Float32}

const (
	evenOdd   = "--order even-odd --grid 1,2,2,2"
	fourNodes = "--order even-odd --grid 1,1,2,2"
)

//go:embed testdata/fread.c
var freadSource []byte

// provide makes a case's inputs, and first removes the others so that they leave the memory free.
// The gauge field, which most cases need, is always there.
func (b *bench) provide(inputs []string) {
	inputs = append([]string{"gauge"}, inputs...)
	for name := range b.made {
		if !slices.Contains(inputs, name) {
			b.sh(fmt.Sprintf("rm -rf %s %[1]s.vol*", name))
			delete(b.made, name)
		}
	}
	for _, name := range inputs {
		if !b.made[name] {
			b.make(name)
			b.made[name] = true
		}
		// Writers give their pages back, and the cases want them in the page cache.
		b.sh(fmt.Sprintf(`sync; find . -type f -size +1M \( -path './%s' -o -path './%[1]s.vol*' -o -path './%[1]s/*' \) -exec cat {} + >/dev/null`, name))
	}
}

func (b *bench) make(name string) {
	switch name {
	case "gauge":
		b.writeGauge(name, b.gaugeExtents)
	case "set":
		b.sh("qiofs convert gauge set --volumes multifile --order even-odd --grid 2,2,2,2")
	case "openqcd":
		b.sh("qiofs convert gauge openqcd --format openqcd")
	case "eighth":
		b.writeGauge("lime", b.eighth())
		b.sh("qiofs convert lime eighth --format nersc; rm lime")
	case "vectors":
		b.sh(fmt.Sprintf("head -c %d gauge | qiofs put vectors - --create --dims %s --type vector --precision 32 --count 256", b.vectors().Size(), b.vectorsExtents))
	case "propagator":
		b.writePropagator(name)
	case "folder":
		b.unpack("gauge", name, evenOdd)
	case "nodes":
		b.sh("mkdir nodes; for i in 0 1 2 3; do qiofs cat gauge records/0000/payload " + fourNodes + " --node $i >nodes/$i; done")
	case "folders":
		b.writeFolders(name, b.smallRecords)
	case "small":
		b.writeMany(name, 1)
	case "records":
		b.writeMany(name, b.listed)
	case "chains":
		b.writeChains(name)
	case "fread":
		check(os.WriteFile(b.path("fread.c"), freadSource, 0o600))
		b.sh("cc -O2 -o fread fread.c")
	default:
		panic("there is no input " + name)
	}
}

// writeGauge writes true SU(3) links, since a format that drops a row takes no others. They are
// a gauge transform of the unit field, so that, as in a thermalised one, only the right order gives the plaquette.
func (b *bench) writeGauge(name string, extents lattice.Extents) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := make([][9]complex128, 4099)
	for i := range pool {
		pool[i] = randomLink(random)
	}
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: extents})
	check(err)
	defer w.Close()
	check(records.WriteSites(w, records.Group{Description: gaugeField(extents)}, records.Serial, func(site []int, links []complex128) {
		transform := func(x []int) *[9]complex128 { return &pool[extents.Rank(x)%int64(len(pool))] }
		clear(links)
		for mu := range site {
			next := slices.Clone(site)
			next[mu] = (next[mu] + 1) % extents[mu]
			here, ahead := transform(site), transform(next)
			for i := range 27 {
				row, column, k := i/9, i/3%3, i%3
				links[9*mu+3*row+column] += here[3*row+k] * cmplx.Conj(ahead[3*column+k])
			}
		}
	}))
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

// unpack makes a folder of an input's first record, as cp -r from a mount would.
func (b *bench) unpack(input, folder, view string) {
	b.sh(fmt.Sprintf("mkdir %s; for f in binx.xml payload record.xml; do qiofs cat %s records/0000/$f %s >%[1]s/$f; done", folder, input, view))
}

// writeFolders fills a directory with folders of the small record.
func (b *bench) writeFolders(dir string, count int) {
	b.writeMany("one", 1)
	b.unpack("one", "one.d", "")
	for n := range count {
		check(os.CopyFS(b.path(fmt.Sprintf("%s/%06d", dir, n)), os.DirFS(b.path("one.d"))))
	}
	b.sh("rm -r one one.d")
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
