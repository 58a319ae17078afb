package records_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Two nodes write a field in parallel, and it is read back in even-odd order.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "field.scidac")

	w, err := records.OpenWriter(path, records.WriteOptions{Extents: lattice.Extents{4, 2}})
	check(err)
	field := records.Group{XML: []byte("<field/>"), View: records.View{Grid: lattice.Extents{2, 1}}}
	check(records.WriteSites(w, field, records.Parallel, func(coords []int, site []float64) {
		site[0] = float64(10*coords[1] + coords[0])
	}))
	scalars := records.Group{Description: records.Description{Kind: records.Global}}
	check(records.Write(w, scalars, []float64{0.5, 0.25}))
	check(w.Close())

	f, err := records.Open(path, records.Options{})
	check(err)
	defer f.Close()
	for n := range f.NumRecords() {
		r := f.Record(n)
		values, err := records.Read[float64](r, records.View{Order: lattice.EvenOdd})
		check(err)
		fmt.Println(r.Kind, r.Datatype, values)
	}
	// Output:
	// field USQCD_D_Real [0 2 11 13 1 3 10 12]
	// global USQCD_D_Real [0.5 0.25]
}
