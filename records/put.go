package records

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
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
type PutOptions = ingest.PutOptions

// Put appends a record for each input. They are stored together or not at all,
// with the same few syncs however many they are. A new file appears only then.
// It refuses a gauge field whose links are not finite.
func Put(ctx context.Context, path string, options PutOptions, inputs ...Input) error {
	all := make([]ingest.Input, len(inputs))
	for i, in := range inputs {
		all[i] = in.inner()
	}
	_, err := ingest.Put(ctx, path, options, all...)
	return err
}

// PutInstead is [Put] in the place of record n. Like every edit it rewrites the
// file. If the input has no XML, the record keeps what it had.
func PutInstead(ctx context.Context, path string, n int, options PutOptions, in Input) error {
	_, err := ingest.PutInstead(ctx, path, n, options, in.inner())
	return err
}
