package field

import (
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
)

// BenchmarkShow reads a stored gauge field, larger than the caches, in each layout on one core.
func BenchmarkShow(b *testing.B) {
	d := must(Completed(Description{Element: dtype.Complex128, Shape: []int{4, 3, 3}}, lattice.Extents{32, 32, 32, 8}))
	data := make([]byte, d.Size())
	for i := 0; i < len(data); i += 8 {
		data[i] = 0x3f
	}
	for _, view := range []View{{Layout: "milc"}, {Layout: "qdp"}, {Layout: "tmlqcd"}, {Layout: "milc", Float: 32}, {Layout: "qdp", Float: 32}} {
		arranged, block := must(Show(storedSource(d, data), view)), make([]byte, 1<<20)
		b.Run(view.Layout+"/"+arranged.Element.String(), func(b *testing.B) {
			b.SetBytes(d.Size())
			for b.Loop() {
				for offset := int64(0); offset < arranged.Size(); offset += int64(len(block)) {
					arranged.Read(block[:min(int64(len(block)), arranged.Size()-offset)], offset)
				}
			}
		})
	}
}
