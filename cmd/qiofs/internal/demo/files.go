package demo

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

var demoExtents = lattice.Extents{4, 4, 4, 8}

// writeDemoFiles makes up demo.scidac, prop.scidac and an ensemble. They are no physics.
func writeDemoFiles(dir string) error {
	err := errors.Join(
		writeDemoFile(filepath.Join(dir, "demo.scidac"), demoLinks(0), demoSiteNumbers),
		writeDemoFile(filepath.Join(dir, "prop.scidac"), demoPropagator),
		os.Mkdir(filepath.Join(dir, "ensemble"), 0o755))
	for number := uint64(100); number <= 130 && err == nil; number += 10 {
		err = writeDemoFile(filepath.Join(dir, "ensemble", fmt.Sprint("conf.", number)), demoLinks(number))
	}
	return err
}

func writeDemoFile(path string, fields ...func(*records.Writer) error) error {
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: demoExtents, XML: []byte("<title>qiofs demo</title>\n")})
	if err != nil {
		return err
	}
	for _, write := range fields {
		err = errors.Join(err, write(w))
	}
	return errors.Join(err, w.Close())
}

func demoGroup(info string, shape ...int) records.Group {
	return records.Group{Description: records.Description{Shape: shape}, XML: []byte("<info>" + info + "</info>\n")}
}

// demoLinks are diagonal SU(3) matrices with random phases.
func demoLinks(seed uint64) func(*records.Writer) error {
	return func(w *records.Writer) error {
		return records.WriteSites(w, demoGroup("a gauge field", 4, 3, 3), records.Serial, func(coords []int, links []complex128) {
			random := rand.New(rand.NewPCG(seed, uint64(demoExtents.Rank(coords))))
			for mu := range 4 {
				a, b := 0.45*random.NormFloat64(), 0.45*random.NormFloat64()
				links[9*mu], links[9*mu+4], links[9*mu+8] = cmplx.Rect(1, a), cmplx.Rect(1, b), cmplx.Rect(1, -a-b)
			}
		})
	}
}

func demoSiteNumbers(w *records.Writer) error {
	return records.WriteSites(w, demoGroup("the number of each site, x fastest"), records.Serial, func(coords []int, site []float32) {
		site[0] = float32(demoExtents.Rank(coords))
	})
}

// demoPropagator is a unit matrix that falls off from the time slice 0.
func demoPropagator(w *records.Writer) error {
	return records.WriteSites(w, demoGroup("a propagator", 4, 4, 3, 3), records.Serial, func(coords []int, site []complex128) {
		distance := min(coords[3], demoExtents[3]-coords[3])
		for spin := range 4 {
			for color := range 3 {
				site[5*9*spin+4*color] = complex(math.Exp(-float64(distance)/2), 0)
			}
		}
	})
}
