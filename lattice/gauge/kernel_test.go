package gauge

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise[W word](seed uint64, length int) []W {
	random, words := rand.New(rand.NewPCG(seed, 0)), make([]W, length)
	for i := range words {
		words[i] = W(random.NormFloat64())
	}
	return words
}

func TestVectorRebuildGivesThePortableBits(t *testing.T) {
	t.Run("float32", compareRebuilds[float32])
	t.Run("float64", compareRebuilds[float64])
}

func compareRebuilds[W word](t *testing.T) {
	for count := range 40 {
		got := noise[W](uint64(count), 18*count+18)
		for i := 0; i < len(got); i += 1 + count%5 { // zeros have a sign
			got[i] *= W(count % 2)
		}
		want := slices.Clone(got)
		rebuild(SU(3), got[:18*count])
		rebuildSU3Portable(want[:18*count])
		if !slices.EqualFunc(got, want, func(a, b W) bool { return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) }) {
			t.Fatalf("%d links: %v, not %v", count, got, want)
		}
	}
}

func TestVectorUnitarityEqualsPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	links := flatten(randomElement(SU(3), random), identity(3), identity(3), identity(3), randomElement(SU(3), random))
	clear(links[36:54])
	for at := range links {
		for _, change := range []float64{1e-3, 5e-324} {
			spoilt := slices.Clone(links)
			spoilt[at] += change
			got, lastRow := Departures(3, spoilt)
			want := math.Sqrt(unitarityPortable(3, complexesOf(spoilt)))
			if !(math.Abs(got-want) < 1e-15) || lastRow != rebuildError(SU(3), spoilt) {
				t.Fatalf("word %d changed by %g: %v, not %v", at, change, got, want)
			}
		}
	}
}

func BenchmarkSite(b *testing.B) {
	const sites = 32
	links := noise[float64](1, 72*sites)
	line := Line{N: 3, Links: links, Ahead: [3][]float64{noise[float64](2, 72*sites), noise[float64](3, 72*sites), noise[float64](4, 72*sites)}}
	for name, work := range map[string]func(){
		"plaquettes": func() { line.Plaquettes() },
		"traces":     func() { Traces(3, links) },
		"unitarity":  func() { Departures(3, links) },
		"rebuild":    func() { rebuild(SU(3), links) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*sites), "ns/site")
		})
	}
}
