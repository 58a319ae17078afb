package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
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

func arrayBytes(fortran bool, data string, shape ...int) string {
	return string(npy.Header{Element: dtype.Uint8, Fortran: fortran, Shape: shape}.Marshal()) + data
}

func ungridded(in Input) Input {
	in.View.Grid = nil
	return in
}

// readAll returns the bytes that are wanted of an input. It calls meanwhile before their end.
func readAll(ctx context.Context, given Input, node int, meanwhile func()) (string, error) {
	in, err := locate(given, node)
	if err == nil {
		err = in.sniff(ctx)
	}
	if err == nil {
		err = (&describer{extents: extents}).describe(in)
	}
	if err != nil {
		return "", err
	}
	all := make([]byte, in.size())
	err = in.read(ctx, "", func(_ *workspace, bytes content) error {
		defer meanwhile()
		_, err := io.ReadFull(bytes.(sequential).inOrder(), all)
		return err
	})
	return string(all), err
}

func TestEachFormGivesItsBytesOrSaysWhyNot(t *testing.T) {
	started, err := os.Open(fileOf(t, "..abcdef").Path)
	must(t, err)
	defer started.Close()
	_, err = started.Seek(2, io.SeekStart)
	must(t, err)
	pipeOf := func(data string) Input { return readerOf(strings.NewReader(data)) }
	for name, c := range map[string]struct {
		in            Input
		node          int
		want, failure string
	}{
		"a file":                  {fileOf(t, "abcdef"), allNodes, "abcdef", ""},
		"a file, partly read":     {readerOf(started), allNodes, "abcdef", ""},
		"a slow reader":           {readerOf(iotest.OneByteReader(strings.NewReader("abcdef"))), allNodes, "abcdef", ""},
		"an array":                {ungridded(fileOf(t, arrayBytes(false, "abcdef", 2, 3))), allNodes, "abcdef", ""},
		"an array, Fortran order": {ungridded(fileOf(t, arrayBytes(true, "adbecf", 2, 3))), allNodes, "abcdef", ""},
		"a piped array":           {ungridded(pipeOf(arrayBytes(true, "adbecf", 2, 3))), allNodes, "abcdef", ""},
		"a node's file":           {fileOf(t, "def"), 1, "def", ""},
		"a node of a whole file":  {fileOf(t, "abcdef"), 1, "def", ""},
		"a node's array":          {fileOf(t, arrayBytes(false, "def", 1, 3)), 1, "def", ""},
		"a short file":            {fileOf(t, "abc"), allNodes, "", "expected 6 bytes (6 sites of uint8, shape []), found 3"},
		"a short reader":          {pipeOf("abcd"), allNodes, "", "found only 4"},
		"a long reader":           {pipeOf("abcdefg"), allNodes, "", "found more"},
		"all nodes for one":       {pipeOf("abcdef"), 1, "", "one node's 3 sites"},
		"a cut array":             {ungridded(fileOf(t, arrayBytes(true, "abcde", 2, 3))), allNodes, "", "found 5"},
		"a cut piped array":       {ungridded(pipeOf(arrayBytes(false, "abcde", 2, 3))), allNodes, "", "found only 5"},
		"another lattice's array": {ungridded(fileOf(t, arrayBytes(false, "abcdef", 3, 2))), allNodes, "", "wrong extents"},
		"a failing reader":        {readerOf(iotest.ErrReader(errors.New("broken"))), allNodes, "", "the input: broken"},
		"a late failure":          {readerOf(io.MultiReader(strings.NewReader("abcdef"), iotest.ErrReader(errs.ErrChecksum))), allNodes, "", "wrong checksum"},
		"a cut archive":           {readerOf(io.MultiReader(strings.NewReader("abcdef"), iotest.ErrReader(io.ErrUnexpectedEOF))), allNodes, "", "unexpected EOF"},
	} {
		found, err := readAll(t.Context(), c.in, c.node, func() {})
		if c.failure == "" && (err != nil || found != c.want) || c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
			t.Errorf("%s: expected %q, found %q, %v", name, c.want+c.failure, found, err)
		}
	}
}

func TestAFileMustNotChangeWhileItIsRead(t *testing.T) {
	in := fileOf(t, "abcdef")
	if _, err := readAll(t.Context(), in, allNodes, func() { must(t, os.Truncate(in.Path, 7)) }); !errors.Is(err, errs.ErrChanged) {
		t.Errorf("expected ErrChanged, found %v", err)
	}
}

func TestTheContextEndsAWaitForAPipe(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(ctx, readerOf(silent), allNodes, func() {}); !errors.Is(err, context.Canceled) {
		t.Errorf("expected the context's error, found %v", err)
	}
}

func TestASpoolGivesWhatHasComeAndThenTheFailure(t *testing.T) {
	const block = 1 << 20
	room := &workspace{dir: t.TempDir()}
	defer room.clear()
	reader, writer := io.Pipe()
	s, err := startSpool(t.Context(), room, piped{reader, 3 * block})
	must(t, err)
	got := make([]byte, 1)
	fetch := func(at int64) error {
		return disk.Guard(func() error {
			s.Storage(1).Fetch(got, lattice.Move{Position: at, Step: 1, Count: 1, Size: 1, Pitch: 1})
			return nil
		})
	}
	_, err = writer.Write(bytes.Repeat([]byte{7}, block))
	if err := errors.Join(err, fetch(block-1)); err != nil || got[0] != 7 {
		t.Errorf("found %v, %v", got, err)
	}
	writer.CloseWithError(errs.ErrDamaged)
	if err := fetch(block); !errors.Is(err, errs.ErrDamaged) {
		t.Errorf("found %v", err)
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
	d := describer{extents: extents}
	for xml, given := range map[string]Input{"<mine/>": {Path: dir}, "<given/>": {Path: dir, XML: []byte("<given/>")}} {
		in, err := locate(given, allNodes)
		must(t, errors.Join(err, d.describe(in)))
		if in.Element != dtype.Int16 || in.View.Order != lattice.EvenOdd || in.View.ByteOrder != field.BigEndian ||
			string(in.XML) != xml || *in.Checksum != (lattice.Checksum{A: 31, B: 2}) {
			t.Errorf("found %+v", in)
		}
	}
}

func TestAnArraysShapeGivesTheExtents(t *testing.T) {
	for _, want := range []lattice.Extents{{4, 6, 8, 12}, {4, 4, 4, 4}, {8, 8, 8, 16}} {
		for _, site := range [][]int{nil, {4, 3, 3}, {4, 3}, {4, 4, 3, 3}} {
			for _, layout := range append(field.Layouts(), "") {
				for _, grid := range []lattice.Extents{nil, {1, 1, 2, 2}} {
					view := field.View{Layout: layout, Grid: grid}
					d, err := field.Completed(field.Description{Element: dtype.Complex64, Shape: site}, want)
					must(t, err)
					shape, err := d.ArrayShape(view)
					must(t, err)
					got, err := Array{Header: npy.Header{Element: d.Element, Shape: shape}}.extents(view, false)
					isTiny := want[0] == 4 && want[1] == 4 && grid != nil // its axes of 2 may be read in two ways
					if !slices.Equal(got, want) && (err == nil || !isTiny) {
						t.Errorf("%v in %+v: expected %s, found %s, %v", shape, view, want, got, err)
					}
				}
			}
		}
	}
}
