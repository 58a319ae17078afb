package qio

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/records/internal/disk"
)

func framesOf(t *testing.T, container frame.Format, lengths ...int) []byte {
	t.Helper()
	var file bytes.Buffer
	for _, length := range lengths {
		w, err := container.NewWriter(&file, frame.Header{Type: "notes", Length: int64(length), Begins: true, Ends: length%2 == 0})
		if err != nil {
			t.Fatal(err)
		}
		_, err = w.Write(bytes.Repeat([]byte{'a'}, length))
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return file.Bytes()
}

func contentsOf(t *testing.T, data []byte) *disk.Contents {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := disk.OpenContents(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(file.Close)
	return file
}

func TestPackedFramesAreThoseThatWereParsed(t *testing.T) {
	for _, container := range []frame.Format{lime.Format(), dime.Format(0), dime.Format(7)} {
		lengths := slices.Repeat([]int{0, 1, 8, 21}, pageLength/2)
		file := contentsOf(t, framesOf(t, container, lengths...))
		v, err := scanVolume(file, false)
		if err != nil || v.NumFrames() != len(lengths) {
			t.Fatalf("%s: %v", container.Name, err)
		}
		for n, offset := 0, int64(0); n < len(lengths); n++ {
			want, _ := container.Parse(file, offset, file.Size())
			got := v.Frame(n)
			if got.Header != want.Header || got.Offset != offset || got.End != want.End || bytes.Count(got.All(), []byte{'a'}) != lengths[n] {
				t.Fatalf("%s: frame %d is %+v, want %+v", container.Name, n, got.Frame, want)
			}
			offset = want.End
		}
	}
}

func TestAnAppendThatIsSealedDuringTheScanIsNoDamage(t *testing.T) {
	data := framesOf(t, lime.Format(), 10, 5000)
	file := contentsOf(t, data[:1000])
	if err := os.WriteFile(file.Path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	v, err := scanVolume(file, false)
	if err != nil || v.NumFrames() != 2 || v.lastEnding().damage != nil {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestSalvageFindsHeadersPastMissingBytes(t *testing.T) {
	for _, container := range []frame.Format{lime.Format(), dime.Format(0)} {
		first, rest := framesOf(t, container, 10, 200_000), framesOf(t, container, 30, 40)
		v, err := scanVolume(contentsOf(t, slices.Concat(first[:len(first)-99_999], rest)), true)
		if err != nil || v.NumFrames() != 3 || v.Frame(1).Length != 30 || len(v.lastEnding().gaps) != 1 {
			t.Errorf("%s: got %+v, %v", container.Name, v, err)
		}
	}
}
