package frame_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
)

func FuzzLIME(f *testing.F) { fuzzFormat(f, lime.Format()) }
func FuzzDIME(f *testing.F) { fuzzFormat(f, dime.Format(5)) }

func pack(t testing.TB, format frame.Format, h frame.Header, data []byte) []byte {
	var file bytes.Buffer
	w, err := format.NewWriter(&file, h)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatalf("cannot write %+v: %v", h, err)
	}
	return file.Bytes()
}

// Whatever parses can be read whole, and is the same when it is written again.
func fuzzFormat(f *testing.F, format frame.Format) {
	for _, data := range []string{"", "a", "twelve bytes"} {
		f.Add(bytes.Repeat(pack(f, format, frame.Header{Type: "a/b", Length: int64(len(data)), Ends: true}, []byte(data)), 2))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		file := bytes.NewReader(input)
		for r := frame.NewReader(format, file, file.Size()); ; {
			found, err := r.Next()
			if errors.Is(err, io.EOF) || errors.Is(err, frame.ErrMalformed) || errors.Is(err, frame.ErrTruncated) {
				return
			}
			data, readErr := io.ReadAll(found.Open(file))
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			copied := bytes.NewReader(pack(t, format, found.Header, data))
			again, err := format.Parse(copied, 0, copied.Size())
			if read, _ := io.ReadAll(again.Open(copied)); err != nil || again.Header != found.Header || !bytes.Equal(read, data) {
				t.Fatalf("%+v came back as %+v: %v", found.Header, again.Header, err)
			}
		}
	})
}
