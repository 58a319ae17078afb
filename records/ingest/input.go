package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/report/advice"
)

// Input is where the data of one new record comes from.
type Input struct {
	// Path is a record's folder, or a file or pipe that holds an .npy array or bare bytes.
	// If Reader is set, Path only names it in messages.
	Path string
	// Reader gives an array or bare bytes, up to its end.
	Reader io.Reader

	// Description says what bare bytes are; nil Extents mean the file's.
	Description field.Description
	// View says how bare bytes or an array are arranged. A folder says that itself.
	View field.View
	// BinX, if not nil, describes bare bytes in place of both.
	BinX []byte

	// XML is the user's metadata. If it is nil, a folder's record.xml is used.
	XML []byte
}

// ErrNoExtents means that neither the user, the file nor an array gives the lattice.
var ErrNoExtents = errs.Invalidf("a new record needs the lattice's extents")

// An input is an Input that has been looked at. Only a pipe stays open after that.
type input struct {
	arrival
	given Input
	name  string

	isFolder bool
	array    *Array
	// The bytes are in the regular file at path, in the caller's regular file from start on, or in a pipe.
	path  string
	file  *os.File
	start int64
	pipe  *pipe

	node int // the only one whose bytes are wanted, or allNodes
}

const allNodes = -1

// locate finds out what form an input has. It reads nothing from a pipe.
func locate(given Input, node int) (in *input, err error) {
	in = &input{given: given, name: cmp.Or(given.Path, "the input"), path: given.Path, node: node}
	in.open = in.lend
	var info fs.FileInfo
	switch file, isFile := given.Reader.(*os.File); {
	case isFile:
		in.file = file
		info, err = file.Stat()
	case given.Reader == nil:
		info, err = os.Stat(in.path)
		if in.isFolder = err == nil && info.IsDir(); in.isFolder {
			info, err = in.findPayload()
		}
	}
	switch {
	case err != nil:
	case info == nil || !info.Mode().IsRegular():
		in.pipe = &pipe{path: in.path, reader: given.Reader}
	case in.file != nil: // a shell may have read some of it already
		in.start, err = in.file.Seek(0, io.SeekCurrent)
	}
	return in, in.named(err)
}

// sniff reads the header of an array. For a pipe, that waits for the first bytes.
func (in *input) sniff(ctx context.Context) error {
	if in.isFolder {
		return nil
	}
	if in.pipe != nil {
		head, err := in.pipe.peek(ctx)
		if err != nil {
			return in.named(err)
		}
		return in.readHeader(head, in.pipe.reading(ctx))
	}
	return in.withFile(func(file *os.File, info fs.FileInfo) error {
		all := io.NewSectionReader(file, in.start, info.Size()-in.start)
		return in.readHeader(all, all)
	})
}

func (in *input) readHeader(head io.ReaderAt, all io.Reader) error {
	if !npy.Recognise(head) && !strings.EqualFold(filepath.Ext(in.path), ".npy") {
		return nil
	}
	array, err := ReadArray(all)
	if errors.Is(err, npy.ErrInvalid) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errs.Invalidf("it is an .npy file, but: %w", err)
	}
	in.array, in.start = &array, in.start+array.Offset
	return in.named(err)
}

// A describer says what records some inputs stand for. It serves one goroutine.
type describer struct {
	extents lattice.Extents
	// old is the record that the input replaces, or nil.
	old *field.Description
	// basis is the stored gamma basis that the user names, or "".
	basis string

	// Folders mostly come in long runs of one kind.
	lastBinX  string
	lastGroup Group
}

// describe fills in the input's Group, from its folder, its array's header, its BinX or what the caller says.
func (d *describer) describe(in *input) (err error) {
	if in.array != nil {
		in.array.StoredBasis = d.basis
	}
	switch given := in.given; {
	case in.isFolder:
		err = d.readFolder(in)
	case in.array != nil && in.node != allNodes:
		in.Group, err = in.array.nodeGroup(d.extents, given.View)
	case in.array != nil:
		in.Group, err = in.array.Group(d.extents, given.View, d.old)
	case given.BinX != nil:
		in.Group, err = d.parseBinX(given.BinX)
	default:
		if given.Description, err = describeFor(given.Description, d.extents); err == nil {
			in.Group, err = groupOf(withBasis(given.Description, d.basis, d.old), given.View)
		}
	}
	if err != nil {
		return in.named(err)
	}
	if in.given.XML != nil {
		in.XML = in.given.XML
	}
	if err := in.checkText(); err != nil {
		return fmt.Errorf("%s: its XML: %w", in.name, err)
	}
	return nil
}

func (d *describer) parseBinX(text []byte) (Group, error) {
	if len(text) == 0 || d.lastBinX != string(text) {
		described, view, err := field.ParseBinX(text, d.extents)
		if err != nil {
			return Group{}, fmt.Errorf("its BinX: %w", err)
		}
		g, err := groupOf(described, view)
		if err == nil {
			g, err = g.StoredOver(d.old, d.basis)
		}
		if err != nil {
			return g, err
		}
		d.lastBinX, d.lastGroup = string(text), g
	}
	return d.lastGroup, nil
}

// size returns the bytes that will be read.
func (in *input) size() int64 {
	if in.node == allNodes {
		return in.Size()
	}
	return in.Size() / int64(in.nodes())
}

func (in *input) wrongSize(found string) error {
	what := "global data"
	if field.HasSites(in.Description) {
		what = fmt.Sprintf("%d sites", in.size()/int64(in.SiteSize()))
	}
	if in.size() < in.Size() {
		what = "one node's " + what
	}
	return errs.Invalidf("expected %d bytes (%s of %s, shape %v), found %s", in.size(), what, in.Element, in.Shape, found)
}

// precisionHint speaks of the likeliest reason for bare bytes of half the size.
func (in *input) precisionHint(size int64) string {
	if in.array == nil && 2*size == in.size() && in.Element.Word() == dtype.Float64 {
		return fmt.Sprintf(", as if they were in single precision: %v", advice.GiveSingle)
	}
	return ""
}

// named puts the input's name before an error that lacks a path.
func (in *input) named(err error) error {
	if _, hasPath := err.(*fs.PathError); err == nil || hasPath { //nolint:errorlint // a wrapped one may begin with other words
		return err
	}
	return fmt.Errorf("%s: %w", in.name, err)
}

func (in *input) lend(ctx context.Context, use func(content) error) error {
	if in.pipe != nil {
		return in.lendPipe(ctx, use)
	}
	return in.lendFile(ctx, use)
}

func (in *input) close() {
	if in != nil && in.pipe != nil {
		in.pipe.close()
	}
}
