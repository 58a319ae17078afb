package dime

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/qiofs/qiofs/codec/frame"
)

func TestFilesOfDIMETools(t *testing.T) {
	counting := make([]byte, 1000)
	for i := range counting {
		counting[i] = byte(i % 251)
	}
	for name, want := range map[string][]string{
		"multi":   {"<a>hello</a>", string(counting[:256]), "tail"},
		"chunked": {"head", string(counting), "tail"},
		"padding": {"", "A", "AB", "ABC", "ABCD", "ABCDE"},
	} {
		input, err := os.ReadFile("../../../shared/samples/dime/" + name + ".dime")
		if err != nil {
			t.Skipf("the samples are absent: %v", err)
		}
		var got []string
		file := bytes.NewReader(input)
		r := frame.NewReader(Format(0), file, file.Size())
		for f, err := r.Next(); !errors.Is(err, io.EOF); f, err = r.Next() {
			data, readErr := io.ReadAll(f.Open(file))
			if err != nil || readErr != nil {
				t.Fatal(name, err, readErr)
			}
			got = append(got, string(data))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
