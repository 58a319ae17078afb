package lattice

import (
	"testing"
	"time"
)

// BenchmarkReadSum reports a verified, swapped read on one core as a fraction of the speed of copy.
func BenchmarkReadSum(b *testing.B) {
	for _, c := range []struct {
		name     string
		extents  Extents
		encoding Encoding
	}{
		{"gauge", Extents{32, 32, 32, 32}, Encoding{576, 8, true}},
		{"fermion", Extents{32, 32, 32, 64}, Encoding{192, 8, true}},
		{"fermion32", Extents{32, 32, 32, 128}, Encoding{96, 4, true}},
		{"vector", Extents{48, 48, 48, 96}, Encoding{24, 4, true}},
		{"real", Extents{96, 96, 96, 96}, Encoding{4, 4, true}},
	} {
		data := make([]byte, int(c.extents.Volume())*c.encoding.SiteSize)
		for i := 0; i < len(data); i += 512 {
			data[i] = byte(i >> 9)
		}
		for _, order := range []Order{Lex, EvenOdd} {
			b.Run(c.name+"/"+order.String(), func(b *testing.B) {
				t := Translation{Contiguous{data, c.encoding.SiteSize}, mustLayout(b, c.extents, nil, Lex), c.encoding, mustLayout(b, c.extents, nil, order), false}
				block := make([]byte, 1<<20)
				sweep := func(read func(offset int)) {
					for offset := 0; offset+len(block) <= len(data); offset += len(block) {
						read(offset)
					}
				}
				start := time.Now()
				sweep(func(offset int) { copy(block, data[offset:]) })
				baseline := time.Since(start)
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					sweep(func(offset int) { t.ReadSum(block, int64(offset)) })
				}
				b.ReportMetric(float64(b.N)*baseline.Seconds()/b.Elapsed().Seconds(), "of-copy")
			})
		}
	}
}
