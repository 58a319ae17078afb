package dime

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/qiofs/qiofs/codec/frame"
)

func pack(t testing.TB, h frame.Header, data []byte) []byte {
	var file bytes.Buffer
	w, err := Format(5).NewWriter(&file, h)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatalf("cannot write %+v: %v", h, err)
	}
	return file.Bytes()
}

// Whatever parses can be read whole, and is the same when it is written again.
func FuzzParse(f *testing.F) {
	for _, data := range []string{"", "a", "twelve bytes"} {
		f.Add(bytes.Repeat(pack(f, frame.Header{Type: "a/b", Length: int64(len(data)), Ends: true}, []byte(data)), 2))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		file := bytes.NewReader(input)
		for r := frame.NewReader(Format(5), file, file.Size()); ; {
			found, err := r.Next()
			if errors.Is(err, io.EOF) || errors.Is(err, frame.ErrMalformed) || errors.Is(err, frame.ErrTruncated) {
				return
			}
			data, readErr := io.ReadAll(found.Open(file))
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			copied := bytes.NewReader(pack(t, found.Header, data))
			again, err := parse(copied, 0, copied.Size())
			if read, _ := io.ReadAll(again.Open(copied)); err != nil || again.Header != found.Header || !bytes.Equal(read, data) {
				t.Fatalf("%+v came back as %+v: %v", found.Header, again.Header, err)
			}
		}
	})
}
