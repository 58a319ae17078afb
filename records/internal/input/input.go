// Package input reads what put is given: a record's folder, a NumPy array, or
// bare bytes from a file or a pipe. It works out what record each describes, and
// hands its bytes on a node at a time, making sure that there are neither too few
// nor too many.
package input

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
)

// Input is where the data of one new record comes from.
type Input struct {
	// Path is a record's folder, an .npy file, or a file or pipe of bare bytes.
	// If Reader is set, Path only names it in messages.
	Path string
	// Reader gives bare bytes, up to its end.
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

// A Record is an input that has been looked at. It holds nothing open.
type Record struct {
	Name string
	// Description is of the bytes as they come, so View changes only their order.
	Description field.Description
	View        field.View
	XML         []byte
	Checksum    *lattice.Checksum // nil unless a folder has one

	reader  io.Reader
	path    string // of the bytes, if there is no reader
	regular bool   // path is a regular file
	array   *array
	oneNode bool
}

// A Resolver looks at the inputs for one file. It serves one goroutine.
type Resolver struct {
	Extents lattice.Extents
	// OneNode says that an input has only one node's bytes, as in a job.
	OneNode bool

	last parsedBinX // folders mostly come in long runs of one kind
}

type parsedBinX struct {
	text        string
	description field.Description
	view        field.View
}

// Resolve finds out all that can be known of an input without using it up.
func (r *Resolver) Resolve(in Input) (*Record, error) {
	record := &Record{Name: cmp.Or(in.Path, "the input"), XML: in.XML, path: in.Path, reader: in.Reader, oneNode: r.OneNode}
	if err := r.resolve(record, in); err != nil {
		return nil, record.named(err)
	}
	return record, nil
}

func (r *Resolver) resolve(record *Record, in Input) error {
	if in.Reader != nil {
		return r.describeBare(record, in)
	}
	info, err := os.Stat(in.Path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return r.readFolder(record)
	case !info.Mode().IsRegular():
		return r.describeBare(record, in)
	}
	record.regular = true
	record.array, err = readArrayHeader(in.Path)
	switch {
	case err != nil:
	case record.array != nil:
		err = r.describeArray(record, in.View)
	default:
		err = r.describeBare(record, in)
	}
	if err != nil {
		return err
	}
	if _, err = record.isWhole(info.Size() - record.headerSize()); err != nil && record.array == nil {
		return explainFile(err, in.Path)
	}
	return err
}

func (r *Resolver) describeBare(record *Record, in Input) error {
	if in.BinX != nil {
		return r.parseBinX(record, in.BinX)
	}
	if kind := in.Description.Kind; kind == field.Half || kind == field.Opaque {
		return errs.Invalidf("%s records cannot be written; use `qiofs convert` on the file they come from", kind)
	}
	d, err := field.Completed(in.Description, r.Extents)
	if err != nil {
		return err
	}
	return record.describe(d, in.View)
}

// describe takes the bytes to be what the view shows of d. They are stored as they are, neither rounded nor widened.
func (r *Record) describe(d field.Description, view field.View) (err error) {
	r.Description, err = d.In(view)
	r.View = field.Normalized(view, r.Description)
	return err
}

func (r *Resolver) parseBinX(record *Record, text []byte) error {
	if len(text) == 0 || r.last.text != string(text) {
		d, view, err := field.ParseBinX(text, r.Extents)
		if err != nil {
			return fmt.Errorf("its BinX: %w", err)
		}
		if err := record.describe(d, view); err != nil {
			return err
		}
		r.last = parsedBinX{string(text), record.Description, record.View}
	}
	record.Description, record.View = r.last.description, r.last.view
	return nil
}

// IsFile reports whether the bytes lie in a regular file, and so can be read at any time, and again.
func (r *Record) IsFile() bool { return r.regular }

// Nodes returns the number of nodes in the record's view.
func (r *Record) Nodes() int { return int(r.View.Grid.Volume()) }

func (r *Record) nodeSize() int64 { return r.Description.Size() / int64(r.Nodes()) }

// Size returns the bytes that will be read.
func (r *Record) Size() int64 {
	if r.oneNode {
		return r.nodeSize()
	}
	return r.Description.Size()
}

// isWhole checks the size of a file's data. Where one node is wanted, a file may still have them all.
func (r *Record) isWhole(size int64) (bool, error) {
	switch {
	case size == r.Size():
		return !r.oneNode, nil
	case size == r.Description.Size() && r.array == nil:
		return true, nil
	}
	return false, r.wrongSize(fmt.Sprint(size, r.precisionHint(size)))
}

// precisionHint speaks of the likeliest reason for bare bytes of half the size.
func (r *Record) precisionHint(size int64) string {
	if e := r.Description.Element; r.array == nil && 2*size == r.Size() && (e == dtype.Float64 || e == dtype.Complex128) {
		return ", as if they were in single precision (--precision 32)"
	}
	return ""
}

func (r *Record) wrongSize(found string) error {
	d, what := r.Description, "global data"
	if field.HasSites(d) {
		what = fmt.Sprintf("%d sites", r.Size()/int64(d.SiteSize()))
	}
	if r.oneNode && r.Nodes() > 1 {
		what = "one node's " + what
	}
	return errs.Invalidf("expected %d bytes (%s of %s, shape %v), found %s", r.Size(), what, d.Element, d.Shape, found)
}

// named puts the input's name before an error that lacks a path.
func (r *Record) named(err error) error {
	if _, hasPath := err.(*fs.PathError); err == nil || hasPath { //nolint:errorlint // a wrapped one may begin with other words
		return err
	}
	return fmt.Errorf("%s: %w", r.Name, err)
}
