package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// The lattice has six sites of one byte, on two nodes.
var (
	extents = lattice.Extents{3, 2}
	bare    = Input{Description: field.Description{Element: dtype.Uint8}, View: field.View{Grid: lattice.Extents{1, 2}}}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOf(t *testing.T, data string) Input {
	in := bare
	in.Path = filepath.Join(t.TempDir(), "data")
	must(t, os.WriteFile(in.Path, []byte(data), 0o666))
	return in
}

func readerOf(r io.Reader) Input {
	in := bare
	in.Reader = r
	return in
}

func arrayOf(t *testing.T, fortran bool, data string, shape ...int) Input {
	in := fileOf(t, string(npy.Header{Element: dtype.Uint8, Fortran: fortran, Shape: shape}.Marshal())+data)
	in.View.Grid = nil
	return in
}

// readAll returns the bytes of all nodes, or with oneNode those of the last. It calls meanwhile before the end.
func readAll(ctx context.Context, in Input, oneNode bool, meanwhile func()) (string, error) {
	r, err := (&Resolver{Extents: extents, OneNode: oneNode}).Resolve(in)
	if err != nil {
		return "", err
	}
	var all []byte
	err = r.Read(ctx, nil, func(d *Data) error {
		defer meanwhile()
		for node := range r.Nodes() {
			if oneNode && node < r.Nodes()-1 {
				continue
			}
			part := make([]byte, r.nodeSize())
			if _, err := io.ReadFull(d.Node(node), part); err != nil {
				return err
			}
			all = append(all, part...)
		}
		return nil
	})
	return string(all), err
}

func TestEachFormGivesItsBytesOrSaysWhyNot(t *testing.T) {
	started, err := os.Open(fileOf(t, "..abcdef").Path)
	must(t, err)
	defer started.Close()
	_, err = started.Seek(2, io.SeekStart)
	must(t, err)
	nodeArray := arrayOf(t, false, "def", 1, 3)
	nodeArray.View = bare.View
	for name, c := range map[string]struct {
		in            Input
		oneNode       bool
		want, failure string
	}{
		"a file":                  {in: fileOf(t, "abcdef"), want: "abcdef"},
		"a file, partly read":     {in: readerOf(started), want: "abcdef"},
		"a slow reader":           {in: readerOf(iotest.OneByteReader(strings.NewReader("abcdef"))), want: "abcdef"},
		"an array":                {in: arrayOf(t, false, "abcdef", 2, 3), want: "abcdef"},
		"an array, Fortran order": {in: arrayOf(t, true, "adbecf", 2, 3), want: "abcdef"},
		"a node's file":           {in: fileOf(t, "def"), oneNode: true, want: "def"},
		"a node of a whole file":  {in: fileOf(t, "abcdef"), oneNode: true, want: "def"},
		"a node's array":          {in: nodeArray, oneNode: true, want: "def"},
		"a short file":            {in: fileOf(t, "abc"), failure: "expected 6 bytes (6 sites of uint8, shape []), found 3"},
		"a short reader":          {in: readerOf(strings.NewReader("abcd")), failure: "found only 4"},
		"a long reader":           {in: readerOf(strings.NewReader("abcdefg")), failure: "found more"},
		"all nodes for one":       {in: readerOf(strings.NewReader("abcdef")), oneNode: true, failure: "one node's 3 sites"},
		"a cut array":             {in: arrayOf(t, true, "abcde", 2, 3), failure: "found 5"},
		"another lattice's array": {in: arrayOf(t, false, "abcdef", 3, 2), failure: "wrong extents"},
		"a failing reader":        {in: readerOf(iotest.ErrReader(errors.New("broken"))), failure: "the input: broken"},
	} {
		found, err := readAll(t.Context(), c.in, c.oneNode, func() {})
		if c.failure == "" && (err != nil || found != c.want) || c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
			t.Errorf("%s: expected %q, found %q, %v", name, c.want+c.failure, found, err)
		}
	}
}

func TestAFileMustNotChangeWhileItIsRead(t *testing.T) {
	in := fileOf(t, "abcdef")
	if _, err := readAll(t.Context(), in, false, func() { must(t, os.Truncate(in.Path, 7)) }); !errors.Is(err, errs.ErrChanged) {
		t.Errorf("expected ErrChanged, found %v", err)
	}
}

func TestTheContextEndsAWaitForAPipe(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(ctx, readerOf(silent), false, func() {}); !errors.Is(err, context.Canceled) {
		t.Errorf("expected the context's error, found %v", err)
	}
}

func TestAFolderDescribesItself(t *testing.T) {
	dir := t.TempDir()
	binx, err := field.Description{Extents: extents, Element: dtype.Int16}.BinX(field.View{Order: lattice.EvenOdd, ByteOrder: field.BigEndian})
	must(t, err)
	for name, text := range map[string][]byte{
		"binx.xml":   append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(binx, []byte("\n"), []byte("\r\n"))...),
		"payload":    make([]byte, 12),
		"record.xml": []byte("<mine/>"),
		"checksum":   []byte("<scidacChecksum><suma>0x1F</suma><sumb> 2 </sumb></scidacChecksum>"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	resolver := Resolver{Extents: extents}
	for xml, in := range map[string]Input{"<mine/>": {Path: dir}, "<given/>": {Path: dir, XML: []byte("<given/>")}} {
		r, err := resolver.Resolve(in)
		must(t, err)
		if r.Description.Element != dtype.Int16 || r.View.Order != lattice.EvenOdd || r.View.ByteOrder != field.BigEndian ||
			string(r.XML) != xml || *r.Checksum != (lattice.Checksum{A: 31, B: 2}) {
			t.Errorf("found %+v", r)
		}
	}
}
