package lattice

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(seed byte, length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // never fails
	return data
}

func TestVectorSwapEqualsPortable(t *testing.T) {
	data := noise(1, 300)
	for _, wordSize := range []int{1, 2, 4, 8} {
		for start := range 9 {
			for n := 0; start+n <= len(data); n += wordSize {
				got, want := slices.Clone(data), slices.Clone(data)
				SwapWords(got[start:start+n], wordSize)
				swapPortable(want[start:start+n], wordSize)
				if !bytes.Equal(got, want) {
					t.Fatalf("%d bytes from %d in words of %d", n, start, wordSize)
				}
			}
		}
	}
}

func TestVectorXOREqualsPortable(t *testing.T) {
	dst, src := noise(1, 300), noise(2, 3*300)
	for start := range 9 {
		for end := start + 1; end <= len(dst); end++ {
			got, want, rows := slices.Clone(dst), slices.Clone(dst), src[:(1+start%3)*(end-start)]
			xorInto(got[start:end], rows)
			for i, b := range rows {
				want[start+i%(end-start)] ^= b
			}
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes into the bytes %d to %d", len(rows), start, end)
			}
		}
	}
}

func TestVectorCopyEqualsPortable(t *testing.T) {
	dst, src := noise(1, 2000), noise(2, 2000)
	for size := 1; size <= 200; size++ {
		for _, gaps := range [][2]int{{0, size}, {size, 0}, {3, 5}} {
			for count := 1; count <= 4; count++ {
				pitch, stride := size+gaps[0], size+gaps[1]
				got, want := slices.Clone(dst), slices.Clone(dst)
				from, length := src[1:][:(count-1)*stride+size], (count-1)*pitch+size
				copyStrided(got[33:][:length], from, pitch, stride, size, count)
				for site := range count {
					copy(want[33+site*pitch:], from[site*stride:][:size])
				}
				if !bytes.Equal(got, want) {
					t.Fatalf("%d sites of %d bytes, from every %d to every %d", count, size, stride, pitch)
				}
			}
		}
	}
}
