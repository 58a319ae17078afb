package openqcd

import (
	"errors"
	"strings"
	"testing"
)

var header = Header{Dims: [4]int{4, 6, 2, 8}, Plaquette: 0.5}

const size = 24 + 384*576

func TestHeader(t *testing.T) {
	const want = "\x08\x00\x00\x00\x04\x00\x00\x00\x06\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf8\x3f"
	if got := string(header.Marshal()); got != want {
		t.Errorf("got %q", got)
	}
	if got, err := Parse([]byte(want), size); got != header || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err := Parse([]byte(want), size-1)
	if !errors.Is(err, ErrSize) || !strings.Contains(err.Error(), "expected 221208") || !strings.Contains(err.Error(), "found 221207") {
		t.Errorf("got %v", err)
	}
}

func TestRecognise(t *testing.T) {
	for _, c := range []struct {
		header Header
		size   int64
		want   bool
	}{
		{header, size, true},
		{header, 1000, true},
		{Header{header.Dims, 77}, size, true},
		{Header{header.Dims, 77}, 1000, false},
		{Header{header.Dims, 0}, 1000, false},
		{Header{[4]int{4, 3, 4, 8}, 0.5}, size, false},
		{Header{}, 24, false},
	} {
		if got := Recognise(c.header.Marshal(), c.size); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestPlacesFollowTheOrderOfWriting(t *testing.T) {
	h, place := header, int64(0)
	for i := range 384 {
		x, y, z, time := i/12%4, i/2%6, i%2, i/48
		if (x+y+z+time)%2 == 0 {
			continue
		}
		for _, mu := range []int{3, 0, 1, 2} {
			site, behind := [4]int{x, y, z, time}, [4]int{x, y, z, time}
			behind[mu] = (behind[mu] + h.Dims[mu] - 1) % h.Dims[mu]
			for _, s := range [][4]int{site, behind} {
				back, direction := h.Link(place)
				if got := h.Places(s[0], s[1], s[2], s[3])[mu]; got != place || back != s || direction != mu {
					t.Fatalf("link %v %d at %d: Places gives %d, Link gives %v %d", s, mu, place, got, back, direction)
				}
				place++
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(header.Marshal(), int64(size))
	f.Fuzz(func(t *testing.T, head []byte, size int64) {
		h, err := Parse(head, size)
		if err == nil && (!Recognise(head, size) || h.LinksSize() != size-HeaderSize || string(h.Marshal()[:16]) != string(head[:16])) {
			t.Errorf("%x of %d bytes gave %+v", head, size, h)
		}
	})
}
