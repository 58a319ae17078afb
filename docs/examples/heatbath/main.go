// Command heatbath writes two short Markov chains of SU(2) gauge fields, one from a
// cold start and one from a hot start. They are the data of the plot in docs/ensembles.md:
//
//	go run ./docs/examples/heatbath /tmp/chains
//	cd /tmp/chains && qiofs stats cold hot --plot plaquette.svg
package main

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

const beta, sweeps = 2.3, 60

var (
	extents = lattice.Extents{8, 8, 8, 8}
	random  = rand.New(rand.NewPCG(1, 2))
)

// A link is the first row of a multiple of an SU(2) matrix. The second is (−conj b, conj a).
type link struct{ a, b complex128 }

func (u link) times(v link) link {
	return link{u.a*v.a - u.b*cmplx.Conj(v.b), u.a*v.b + u.b*cmplx.Conj(v.a)}
}

func (u link) dagger() link { return link{cmplx.Conj(u.a), -u.b} }

// withRealPart returns a random matrix of SU(2) whose trace is twice a0.
func withRealPart(a0 float64) link {
	length, z := math.Sqrt(1-a0*a0), 2*random.Float64()-1
	return link{complex(a0, length*z), cmplx.Rect(length*math.Sqrt(1-z*z), 2*math.Pi*random.Float64())}
}

// neighbour returns the rank of the site that lies steps further in direction mu.
func neighbour(site, mu, steps int) int {
	x := make([]int, len(extents))
	extents.Coords(int64(site), x)
	x[mu] = (x[mu] + steps + extents[mu]) % extents[mu]
	return int(extents.Rank(x))
}

// update draws one link anew from the sum of its staples, by Creutz's method.
func update(u [][4]link, site, mu int) {
	var sum link
	ahead := neighbour(site, mu, 1)
	for nu := range 4 {
		if nu != mu {
			below := neighbour(site, nu, -1)
			up := u[site][nu].times(u[neighbour(site, nu, 1)][mu]).times(u[ahead][nu].dagger())
			down := u[below][nu].dagger().times(u[below][mu]).times(u[neighbour(ahead, nu, -1)][nu])
			sum = link{sum.a + up.a + down.a, sum.b + up.b + down.b}
		}
	}
	k := math.Hypot(cmplx.Abs(sum.a), cmplx.Abs(sum.b))
	for {
		a0 := 1 + math.Log1p(random.Float64()*math.Expm1(-2*beta*k))/(beta*k)
		if random.Float64() < math.Sqrt(1-a0*a0) {
			u[site][mu] = withRealPart(a0).times(link{sum.a / complex(k, 0), sum.b / complex(k, 0)})
			return
		}
	}
}

func save(path string, u [][4]link) error {
	var numbers []complex128
	for _, site := range u {
		for _, l := range site {
			numbers = append(numbers, l.a, l.b, -cmplx.Conj(l.b), cmplx.Conj(l.a))
		}
	}
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: extents})
	if err != nil {
		return err
	}
	defer w.Close()
	return records.Write(w, records.Group{Description: records.Description{Shape: []int{4, 2, 2}}}, numbers)
}

func chain(dir string, start func() link) error {
	u := make([][4]link, extents.Volume())
	for site := range u {
		u[site] = [4]link{start(), start(), start(), start()}
	}
	err := os.MkdirAll(dir, 0o777)
	for sweep := 1; sweep <= sweeps && err == nil; sweep++ {
		for i := range 4 * len(u) {
			update(u, i/4, i%4)
		}
		err = save(filepath.Join(dir, fmt.Sprintf("conf.%d", sweep)), u)
	}
	return err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: heatbath NEW-DIRECTORY")
	}
	for i, start := range []func() link{
		func() link { return link{1, 0} },
		func() link { return withRealPart(2*random.Float64() - 1) },
	} {
		if err := chain(filepath.Join(os.Args[1], []string{"cold", "hot"}[i]), start); err != nil {
			log.Fatal(err)
		}
	}
}
