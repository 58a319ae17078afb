package openqcd

import "testing"

var header = Header{Dims: [4]int{4, 6, 2, 8}, Plaquette: 0.5}

func TestHeader(t *testing.T) {
	const want = "\x08\x00\x00\x00\x04\x00\x00\x00\x06\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf8\x3f"
	if got := string(header.Marshal()); got != want {
		t.Errorf("got %q", got)
	}
	if got, ok := Parse([]byte(want)); got != header || !ok || got.LinksSize() != 384*576 {
		t.Errorf("got %+v", got)
	}
	for _, wrong := range []Header{{}, {[4]int{4, 3, 4, 8}, 0.5}} {
		if _, ok := Parse(wrong.Marshal()); ok {
			t.Errorf("%+v is taken for a header", wrong)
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
				if got := h.Place(s[0], s[1], s[2], s[3], mu); got != place || back != s || direction != mu {
					t.Fatalf("link %v %d at %d: Places gives %d, Link gives %v %d", s, mu, place, got, back, direction)
				}
				place++
			}
		}
	}
}
