package field

import (
	"bytes"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
)

func TestTimeSlicesOfABox(t *testing.T) {
	box := lattice.Box{Lower: []int{1, 2}, Upper: []int{2, 5}}
	d := must(Completed(Description{Kind: Hypercube, Box: box, Element: dtype.Uint8}, lattice.Extents{4, 8}))
	source := storedSource(d, []byte{20, 21, 30, 31, 40, 41, 50, 51})
	for text, want := range map[string][]byte{"3:5": {30, 31, 40, 41}, ":3": {20, 21}, "5:": {50, 51}} {
		slice := must(ParseTimeRange(text))
		shown := must(Show(source, View{Time: slice}))
		got := make([]byte, shown.Size())
		shown.Read(got, 0)
		if !bytes.Equal(got, want) || !slices.Equal(shown.Box.Lower, []int{1, int(want[0]/10) - slice.From}) {
			t.Errorf("%s: got %v in the box %s", text, got, shown.Box)
		}
	}
	_, err := d.In(View{Time: TimeRange{6, 8}})
	wantInvalid(t, err, "only the time slices 2:6")
	_, err = SourceOver(d, View{Time: TimeRange{2, 4}}, nil)
	wantInvalid(t, err, "can only be read")
	for _, text := range []string{"3", "0:0", ":0", "4:2", "-1:2", "a:b", "1:2:3", ""} {
		_, err := ParseTimeRange(text)
		wantInvalid(t, err, "expected A:B")
	}
}
