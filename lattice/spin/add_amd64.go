package spin

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// addVectors is addRows with AVX, which is three times as fast. It reports whether it could.
func addVectors[F float32 | float64](dst, xs, ys []F, a, b F, width, stride int) bool {
	size, rows := int(unsafe.Sizeof(a)), (len(xs)+stride-1)/stride
	if !cpu.X86.HasAVX || rows == 0 {
		return false
	}
	last := (rows-1)*stride + width - 1
	_, _, _ = dst[last], xs[last], ys[last]
	add := add64AVX
	if size == 4 {
		add = add32AVX
	}
	add(unsafe.Pointer(&dst[0]), unsafe.Pointer(&xs[0]), unsafe.Pointer(&ys[0]), float64(a), float64(b), width*size, stride*size, rows)
	return true
}

// In both, width and stride count bytes, and a row is whole complex numbers.

//go:noescape
func add32AVX(dst, xs, ys unsafe.Pointer, a, b float64, width, stride, rows int)

//go:noescape
func add64AVX(dst, xs, ys unsafe.Pointer, a, b float64, width, stride, rows int)
