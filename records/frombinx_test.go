package records

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/lattice"
)

var smallEvenOdd = View{Order: lattice.EvenOdd, Grid: lattice.Extents{1, 1, 1, 2}, ByteOrder: LittleEndian}

func withoutParams(text []byte, names string) []byte {
	return regexp.MustCompile(`<param name="(`+names+`)"[^>]*>`).ReplaceAll(text, nil)
}

func TestParseBinX(t *testing.T) {
	for _, g := range mixedGroups() {
		d := completed(g.Description)
		for _, view := range []View{storedView, smallEvenOdd} {
			text := must(d.BinX(view))
			parsed, parsedView, err := ParseBinX(text, small)
			if check(t, err); !bytes.Equal(must(parsed.BinX(parsedView)), text) {
				t.Errorf("got %+v from %s", parsed, text)
			}
		}
		parsed, _, err := ParseBinX(withoutParams(must(d.BinX(storedView)), `\w+`), small)
		if d.Kind == Hypercube {
			wantError(t, err, ErrInvalid, "wrong extents")
		} else if err != nil || parsed.Kind != d.Kind || parsed.Datatype != d.Datatype || !slices.Equal(parsed.Shape, d.Shape) {
			t.Errorf("without parameters, got %+v, %v", parsed, err)
		}
	}
	text := must(completed(mixedGroups()[0].Description).BinX(smallEvenOdd))
	_, _, err := ParseBinX(text, lattice.Extents{2, 2, 2, 2})
	wantError(t, err, ErrInvalid, "wrong extents")
	_, _, err = ParseBinX(withoutParams(text, "order"), small)
	wantError(t, err, ErrInvalid, "wrong extents")
	unnamed := strings.NewReplacer(`"x"`, `"a"`, `"y"`, `"b"`, `"z"`, `"c"`, `"t"`, `"d"`).Replace(string(text))
	_, _, err = ParseBinX(withoutParams([]byte(unnamed), "recordtype"), small)
	wantError(t, err, ErrInvalid, "ambiguous")
}
