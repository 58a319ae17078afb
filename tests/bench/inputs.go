package main

import (
	"errors"
	"math/rand/v2"
	"os"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

var (
	gauge  = records.Description{Extents: lattice.Extents{32, 32, 32, 64}, Element: dtype.Complex128, Shape: []int{4, 3, 3}}
	vector = records.Description{Extents: lattice.Extents{48, 48, 48, 96}, Element: dtype.Complex64, Shape: []int{3}}
	small  = records.Description{Extents: lattice.Extents{2, 2, 2, 2}, Element: dtype.Float32}
)

// input makes a file the first time that it is needed, and returns its name.
func (b *bench) input(name string) string {
	if b.made[name] {
		return name
	}
	switch b.made[name] = true; name {
	case "gauge":
		b.writeRandom(name, gauge)
	case "gauge-short":
		short := gauge
		short.Extents = lattice.Extents{32, 32, 32, 4}
		b.writeRandom(name, short)
	case "vector":
		b.writeRandom(name, vector)
	case "gauge-set", "vector-set":
		b.sh("qiofs convert %s %s --volumes multifile --order even-odd --grid 2,2,2,2", b.input(name[:len(name)-4]), name)
	case "gauge.dime", "vector.dime":
		b.sh("qiofs convert %s %s --container dime --chunk 65537", b.input(name[:len(name)-5]), name)
	case "gauge-folder":
		b.sh("mkdir %s; for f in binx.xml payload record.xml; do qiofs cat %s records/0000/$f %s >%[1]s/$f; done; sync", name, b.input("gauge"), evenOdd)
	case "10k":
		b.writeMany(name, 10_000)
	case "100k":
		b.writeMany(name, 100_000)
	}
	b.sh("find . -type f -path './%s*' -exec cat {} + >/dev/null", name) // into the page cache
	return name
}

func (b *bench) writeRandom(name string, d records.Description) {
	data := make([]byte, d.Size())
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: d.Extents})
	check(err)
	check(errors.Join(w.Append(records.Group{Description: d, Data: data}), w.Close()))
}

// writeMany repeats the bytes of one record, which spares a sync for each.
func (b *bench) writeMany(name string, count int) {
	w, err := records.OpenWriter(b.path(name), records.WriteOptions{Extents: small.Extents})
	check(err)
	header, err := os.ReadFile(b.path(name))
	check(errors.Join(err, w.Append(records.Group{Description: small, Data: make([]byte, small.Size())}), w.Close()))
	file, err := os.ReadFile(b.path(name))
	check(err)
	for group := file[len(header):]; count > 1; count-- {
		file = append(file, group...)
	}
	check(os.WriteFile(b.path(name), file, 0o600))
}
