package stage

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCoverageAgainstAModel(t *testing.T) {
	const size = 20_000
	var c coverage
	rng, model := rand.New(rand.NewPCG(1, 2)), make([]bool, size)
	for step := range 8000 {
		start, length := rng.Int64N(size), rng.Int64N(4)
		if step > 5000 && step%500 == 0 {
			length = 3000 // swallows whole pages
		}
		end := min(size, start+length)
		if c.Contains(start, end) == slices.Contains(model[start:end], false) {
			t.Fatalf("step %d: Contains(%d, %d) is wrong", step, start, end)
		}
		c.Add(start, end)
		for i := start; i < end; i++ {
			model[i] = true
		}
		if step%200 != 0 {
			continue
		}
		below, stretches := c.Below(start), 0
		for i, covered := range model {
			if at := int64(i); c.Contains(at, at+1) != covered || below.Contains(at, at+1) != (covered && at < start) {
				t.Fatalf("step %d: wrong at %d", step, i)
			}
			if covered && (i == 0 || !model[i-1]) {
				stretches++
			}
		}
		if kept := len(slices.Concat(c.pages...)); kept != stretches {
			t.Fatalf("step %d: %d stretches, want %d", step, kept, stretches)
		}
	}
}
