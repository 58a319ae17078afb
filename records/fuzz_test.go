package records

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/internal/qio"
)

func FuzzOpen(f *testing.F) {
	for _, packaging := range []Packaging{{ILDG: true}, {Container: DIME, ChunkSize: 50}, nativeDIME(small)} {
		f.Add(must(os.ReadFile(create(f, small, packaging, mixedGroups()[1:]...))))
	}
	f.Add(pack(lime.Format(), etmcPiece("propagator", 32, 1, small), piece{qio.TypeBinary, make([]byte, 8*96)}))
	path := tempPath(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Open(save(t, path, data), Options{})
		if err != nil {
			return
		}
		defer file.Close()
		for _, r := range file.all() {
			if r.Size() > int64(len(data)) {
				t.Fatalf("record %d is larger than its file", r.Number)
			}
			if _, err := readAll(r, littleView); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrInvalid) {
				t.Fatal(err)
			}
			must(r.BinX(littleView))
		}
	})
}

func FuzzParseBinX(f *testing.F) {
	for _, g := range mixedGroups() {
		f.Add(must(completed(g.Description).BinX(smallEvenOdd)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		d, view, err := ParseBinX(text, small)
		if err != nil {
			wantError(t, err, ErrInvalid)
			return
		}
		text = must(d.BinX(view))
		if d, view, err = ParseBinX(text, small); err != nil || !bytes.Equal(must(d.BinX(view)), text) {
			t.Fatalf("%s does not come back: %v", text, err)
		}
	})
}
