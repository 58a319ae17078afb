package spin

import (
	"math"
	"unsafe"
)

// A Kernel turns whole fermions or propagators from src into dst, and may spoil
// src. The numbers are complex, in the host's byte order.
type Kernel func(dst, src []byte)

// Fermions returns the Kernel for fermions, whose spin is slower than their colour.
func Fermions(c Change, colors, wordSize int) Kernel {
	return c.kernel(2*colors, wordSize, 1/math.Sqrt2)
}

// Propagators returns the Kernel for propagators, whose indices are the sink's
// spin, the source's spin and two colours, slowest first.
func Propagators(sink, source Change, colors, wordSize int) Kernel {
	words := 2 * colors * colors
	if !sink.mixes() && !source.mixes() {
		var moves []term
		for _, outer := range sink.rows {
			for _, inner := range source.rows {
				moves = append(moves, term{outer[0].spin*Spins + inner[0].spin, outer[0].negated != inner[0].negated})
			}
		}
		return mover(moves, words, wordSize)
	}
	sinkScale, sourceScale := 1/math.Sqrt2, 1/math.Sqrt2
	if sink.mixes() && source.mixes() {
		sinkScale, sourceScale = 0.5, 1 // the same product, and neither rounds
	}
	first, second := sink.kernel(Spins*words, wordSize, sinkScale), source.kernel(words, wordSize, sourceScale)
	return func(dst, src []byte) {
		first(dst, src)
		copy(src, dst)
		second(dst, src)
	}
}

// kernel turns blocks of four components of so many words. It multiplies sums by scale.
func (c Change) kernel(words, wordSize int, scale float64) Kernel {
	switch {
	case !c.mixes():
		return mover([]term{c.rows[0][0], c.rows[1][0], c.rows[2][0], c.rows[3][0]}, words, wordSize)
	case wordSize == 4:
		return mixer(c, words, float32(scale))
	default:
		return mixer(c, words, scale)
	}
}

// mover only moves components and flips sign bits, so a round trip is exact even for a NaN.
func mover(moves []term, words, wordSize int) Kernel {
	signBits, width := uint64(1<<63), words*wordSize/8
	if wordSize == 4 {
		signBits |= 1 << 31
	}
	return func(dst, src []byte) {
		for to, move := range moves {
			var flip uint64
			if move.negated {
				flip = signBits
			}
			flipRows(as[uint64](dst)[to*width:], as[uint64](src)[move.spin*width:], flip, width, len(moves)*width)
		}
	}
}

func mixer[F float32 | float64](c Change, words int, scale F) Kernel {
	factor := map[bool]F{false: scale, true: -scale}
	var factors [Spins][2]F
	for to, row := range c.rows {
		factors[to] = [2]F{factor[row[0].negated], factor[row[1].negated]}
	}
	return func(dst, src []byte) {
		in := as[F](src)
		for to, row := range c.rows {
			out, xs, ys, f := as[F](dst)[to*words:], in[row[0].spin*words:], in[row[1].spin*words:], factors[to]
			if !addVectors(out, xs, ys, f[0], f[1], words, Spins*words) {
				addRows(out, xs, ys, f[0], f[1], words, Spins*words)
			}
		}
	}
}

// flipRows copies the first width words of every stride, with some bits flipped.
// Like addRows, it takes three colours at a time, as a loop over one is half as fast.
func flipRows(dst, src []uint64, flip uint64, width, stride int) {
	for start := 0; start < len(src); start += stride {
		at, end := start, start+width
		for ; at+3 <= end; at += 3 {
			d, s := dst[at:at+3:at+3], src[at:at+3:at+3]
			d[0], d[1], d[2] = s[0]^flip, s[1]^flip, s[2]^flip
		}
		for ; at < end; at++ {
			dst[at] = src[at] ^ flip
		}
	}
}

// addRows sets the first width words of every stride to a x + b y. The conversions
// forbid a fused multiply and add, so that every processor gives the same bits.
//
//nolint:unconvert // the conversions round
func addRows[F float32 | float64](dst, xs, ys []F, a, b F, width, stride int) {
	for start := 0; start < len(xs); start += stride {
		at, end := start, start+width
		for ; at+6 <= end; at += 6 {
			d, x, y := dst[at:at+6:at+6], xs[at:at+6:at+6], ys[at:at+6:at+6]
			d[0], d[1] = F(a*x[0])+F(b*y[0]), F(a*x[1])+F(b*y[1])
			d[2], d[3] = F(a*x[2])+F(b*y[2]), F(a*x[3])+F(b*y[3])
			d[4], d[5] = F(a*x[4])+F(b*y[4]), F(a*x[5])+F(b*y[5])
		}
		for ; at < end; at++ {
			dst[at] = F(a*xs[at]) + F(b*ys[at])
		}
	}
}

// Scale multiplies complex numbers by a factor, in place and in 64 bits.
func Scale(data []byte, wordSize int, factor complex128) {
	if wordSize == 4 {
		scale(as[complex64](data), factor)
	} else {
		scale(as[complex128](data), factor)
	}
}

func scale[C complex64 | complex128](numbers []C, factor complex128) {
	for i, z := range numbers {
		numbers[i] = C(complex128(z) * factor)
	}
}

func as[W uint64 | float32 | float64 | complex64 | complex128](data []byte) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(W(0))))
}
