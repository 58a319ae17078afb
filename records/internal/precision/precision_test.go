package precision

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func encode[W float32 | float64](words []W, bigEndian bool) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	data, _ := binary.Append([]byte{0}, order, words) // the first byte spoils the alignment
	return data[1:]
}

// Values of every magnitude that fits 32 bits, and some that round to zero.
func sample(n int) []float64 {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, n)
	for i := range values {
		values[i] = math.Ldexp(2*rng.Float64()-1, rng.IntN(290)-163)
	}
	return values
}

func TestVectorsEqualPortable(t *testing.T) {
	for _, bigEndian := range []bool{false, true} {
		for n := range 70 {
			wide := encode(sample(n), bigEndian)
			got, want := bytes.Repeat([]byte{7}, 8*n+64), bytes.Repeat([]byte{7}, 8*n+64)
			if Narrow(got[3:], wide, bigEndian) != nil || narrowPortable(want[3:], wide, bigEndian) != nil || !bytes.Equal(got, want) {
				t.Fatalf("narrowing %d words, big-endian: %v", n, bigEndian)
			}
			narrow := wide[:4*n] // any bits are a float32
			Widen(got[3:], narrow, bigEndian)
			widenPortable(want[3:], narrow, bigEndian)
			if !bytes.Equal(got, want) {
				t.Fatalf("widening %d words, big-endian: %v", n, bigEndian)
			}
		}
	}
}

func TestKnownValues(t *testing.T) {
	// A tie goes to the even neighbour, and the largest float32 is no overflow.
	wide := []float64{0.1, 1 + 0x1p-24, 1 + 0x3p-24, math.MaxFloat32, -0x1p-149, 0x1p-151, math.Inf(-1), -2}
	bits := []uint32{0x3dcccccd, 0x3f800000, 0x3f800002, 0x7f7fffff, 0x80000001, 0, 0xff800000, 0xc0000000}
	narrow, back := make([]byte, 4*len(wide)), make([]byte, 8*len(wide))
	if err := Narrow(narrow, encode(wide, true), true); err != nil {
		t.Fatal(err)
	}
	Widen(back, narrow, binary.NativeEndian.Uint16([]byte{0, 1}) == 1)
	for i, want := range bits {
		got, widened := binary.NativeEndian.Uint32(narrow[4*i:]), math.Float64frombits(binary.NativeEndian.Uint64(back[8*i:]))
		if got != want || widened != float64(math.Float32frombits(want)) {
			t.Errorf("%g: got %#x, and back %g", wide[i], got, widened)
		}
	}
}

func TestOnlyOverflowIsAnError(t *testing.T) {
	values, dst := sample(19), make([]byte, 4*19)
	for at := range values {
		for value, overflows := range map[float64]bool{1e300: true, -3.5e38: true, math.Inf(1): false, math.NaN(): false} {
			changed := slices.Clone(values)
			changed[at] = value
			err := Narrow(dst, encode(changed, true), true)
			if overflows != (err != nil && strings.Contains(err.Error(), "too large")) {
				t.Errorf("%g as word %d: got %v", value, at, err)
			}
			for _, bigEndian := range []bool{false, true} {
				if err := Fits(encode(changed, bigEndian), bigEndian); overflows != (err != nil) {
					t.Errorf("%g as word %d: Fits gives %v", value, at, err)
				}
			}
		}
	}
}
