package records

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/report"
)

// Input is where the data of one new record comes from. It is read once, in bounded memory.
type Input struct {
	// Path is a record's folder, or a file or pipe that holds an .npy array or bare bytes.
	// If Reader is set, Path only names it in messages.
	Path string
	// Reader gives an array or bare bytes, up to its end.
	Reader io.Reader

	// Description says what bare bytes are; nil Extents mean the file's.
	Description Description
	// View says how bare bytes or an array are arranged. A folder says that itself.
	View View
	// BinX, if not nil, describes bare bytes in place of both.
	BinX []byte

	// XML is the user's metadata. If it is nil, a folder's record.xml is used.
	XML []byte
}

func (in Input) inner() ingest.Input {
	return ingest.Input{Path: in.Path, Reader: in.Reader, Description: field.Description(in.Description), View: field.View(in.View), BinX: in.BinX, XML: in.XML}
}

// PutOptions say how [Put] and a [Job] write.
type PutOptions struct {
	// Create makes a new file. Put refuses one that exists; a Job adds to it.
	Create bool
	// Append adds to the file if it exists, and otherwise makes it.
	Append bool
	// Overwrite makes a new file, which takes the place of one that exists once it is whole.
	Overwrite bool
	// Extents are those of a new file, unless an array's shape gives them. For another file they must match.
	Extents lattice.Extents
	// FileXML is the user's metadata for a new file.
	FileXML []byte
	Packaging

	// StoredBasis is the gamma basis in which to store fermions and propagators. An input in another is turned.
	StoredBasis string
	// Plaquette, if not nil, must be that of every gauge field to within 1e-6.
	Plaquette *float64
	// Unguarded stores links although they are not finite, and does not measure them.
	Unguarded bool
	// Warn, if not nil, hears what a user should know, though it is no error.
	Warn func(warning string)
}

func (o PutOptions) inner() ingest.PutOptions {
	return ingest.PutOptions{
		Create: o.Create, Append: o.Append, Overwrite: o.Overwrite, Extents: o.Extents, FileXML: o.FileXML,
		Packaging: packing.Packaging(o.Packaging), StoredBasis: o.StoredBasis, Plaquette: o.Plaquette, Unguarded: o.Unguarded,
	}
}

// warning returns a context whose notes go to warn, unless that is nil.
func warning(ctx context.Context, warn func(string)) context.Context {
	return report.To(ctx, report.Listener{Note: warn})
}

// Put appends a record for each input. They are stored together or not at all,
// with the same few syncs however many they are. A new file appears only then.
// It refuses a gauge field whose links are not finite.
func Put(ctx context.Context, path string, options PutOptions, inputs ...Input) error {
	all := make([]ingest.Input, len(inputs))
	for i, in := range inputs {
		all[i] = in.inner()
	}
	_, err := ingest.Put(warning(ctx, options.Warn), path, options.inner(), all...)
	return err
}

// PutInstead is [Put] in the place of record n. Like every edit it rewrites the
// file. If the input has no XML, the record keeps what it had.
func PutInstead(ctx context.Context, path string, n int, options PutOptions, in Input) error {
	_, err := ingest.PutInstead(warning(ctx, options.Warn), path, n, options.inner(), in.inner())
	return err
}
