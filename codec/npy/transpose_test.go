package npy

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/qiofs/qiofs/codec/dtype"
)

// naiveCOrder moves one element at a time.
func naiveCOrder(h Header, data []byte) (ordered []byte) {
	size := h.Element.Size()
	for target := range len(data) / size {
		source := 0
		for _, extent := range slices.Backward(h.Shape) {
			source = source*extent + target%extent
			target /= extent
		}
		ordered = append(ordered, data[source*size:][:size]...)
	}
	return ordered
}

func TestCOrderWithAnySlabSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := Header{
			Element: rapid.SampledFrom([]dtype.Type{dtype.Uint8, dtype.Float32, dtype.Complex128}).Draw(t, "element"),
			Fortran: true,
			Shape:   rapid.SliceOfN(rapid.IntRange(1, 13), 0, 5).Draw(t, "shape"),
		}
		data := make([]byte, h.dataSize())
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		var got bytes.Buffer
		err := h.writeCOrder(&got, data, rapid.IntRange(16, 1<<18).Draw(t, "slab"))
		if err != nil || !bytes.Equal(got.Bytes(), naiveCOrder(h, data)) {
			t.Fatalf("wrong order (error %v)", err)
		}
	})
}

func TestCOrderMemoryIsBounded(t *testing.T) {
	h := Header{Element: dtype.Complex128, Fortran: true, Shape: []int{2, 1500, 1500}}
	data := make([]byte, h.dataSize())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := h.WriteCOrder(io.Discard, data)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 32<<20 {
		t.Fatalf("allocated %d bytes (error %v)", allocated, err)
	}
}

func TestCOrderErrors(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	for _, fortran := range []bool{false, true} {
		h := Header{Fortran: fortran, Shape: []int{2, 3}}
		if err := h.WriteCOrder(io.Discard, make([]byte, 5)); !errors.Is(err, ErrInvalid) {
			t.Errorf("short data: got %v", err)
		}
		if err := h.WriteCOrder(closed, make([]byte, 6)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("failing writer: got %v", err)
		}
	}
}

func BenchmarkCOrderOfGaugeField(b *testing.B) {
	h := Header{Element: dtype.Complex128, Fortran: true, Shape: []int{32, 24, 24, 24, 4, 3, 3}}
	data := bytes.Repeat([]byte{1}, int(h.dataSize()))
	b.SetBytes(h.dataSize())
	for b.Loop() {
		if err := h.WriteCOrder(io.Discard, data); err != nil {
			b.Fatal(err)
		}
	}
}
