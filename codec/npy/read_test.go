package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
)

func fileWith(dictionary string) string {
	return string(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dictionary)))) + dictionary
}

func fileOf(descr, shape string) string {
	return fileWith("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}\n")
}

func wantHeader(t *testing.T, file []byte, want Header) (data []byte) {
	t.Helper()
	r := bytes.NewReader(file)
	got, offset, err := ReadHeader(r)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v, want %+v", got, err, want)
	}
	if consumed := int64(len(file) - r.Len()); offset != consumed {
		t.Fatalf("data offset %d after reading %d bytes", offset, consumed)
	}
	return file[offset:]
}

func TestMarshalSpelling(t *testing.T) {
	want := "\x93NUMPY\x01\x00v\x00{'descr': '<f8', 'fortran_order': False, 'shape': (3,), }" + strings.Repeat(" ", 60) + "\n"
	if got := string(Header{Element: dtype.Float64, Shape: []int{3}}.Marshal()); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestOtherWritersSpelling(t *testing.T) {
	file := fileWith(`{"shape":( 2L ,3L, ),"fortran_order" : True,"descr":">c8"}`)
	wantHeader(t, []byte(file), Header{Element: dtype.Complex64, BigEndian: true, Fortran: true, Shape: []int{2, 3}})
}

func TestCutShortIsNotInvalid(t *testing.T) {
	file := Header{Shape: []int{2}}.Marshal()
	for n := range file {
		if _, _, err := ReadHeader(bytes.NewReader(file[:n])); !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, ErrInvalid) {
			t.Errorf("%d bytes: got %v", n, err)
		}
	}
}

var refusals = []struct{ cause, file string }{
	{"magic", "PK"},
	{"version 4.0", "\x93NUMPY\x04\x00"},
	{"limit", "\x93NUMPY\x02\x00\x01\x00\x10\x00"},
	{"object", fileOf("'|O'", "()")},
	{"structured", fileOf("[('a', '<f8')]", "()")},
	{"string", fileOf("'<U3'", "()")},
	{"bool", fileOf("'|b1'", "()")},
	{"float16", fileOf("'<f2'", "()")},
	{"longdouble", fileOf("'<f16'", "()")},
	{"unknown dtype", fileOf("''", "()")},
	{"length of an axis", fileOf("'<f8'", "(-1,)")},
	{`expected ","`, fileOf("'<f8'", "(1 2)")},
	{"too large", fileOf("'<f8'", "(99999999999999999999,)")},
	{"too large", fileOf("'<f8'", "(0, 2000000000, 2000000000)")},
	{"64 axes", fileOf("'<f8'", "("+strings.Repeat("1,", 65)+")")},
	{"twice", fileOf("'<f8'", "(), 'shape': ()")},
	{"unknown key", fileOf("'<f8'", "(), 'strides': ()")},
	{"end of the header", fileOf("'<f8'", "()}")},
	{`no "descr"`, fileWith("{}")},
	{"closing quote", fileWith("{'descr")},
	{"True or False", fileWith("{'fortran_order': 1}")},
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, test := range refusals {
		if _, _, err := ReadHeader(strings.NewReader(test.file)); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("got %v, want ErrInvalid with %q", err, test.cause)
		}
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add(Header{Element: dtype.Complex128, Fortran: true, Shape: []int{4, 3}}.Marshal())
	for _, test := range refusals {
		f.Add([]byte(test.file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		h, _, err := ReadHeader(bytes.NewReader(file))
		if err != nil {
			if errors.Is(err, ErrInvalid) == errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%v must be either invalid or cut short", err)
			}
			return
		}
		if h.dataSize() < 0 {
			t.Fatalf("the size of %+v overflows", h)
		}
		wantHeader(t, h.Marshal(), h)
	})
}
