// Package format is the seam between the kinds of file and all that reads them.
//
// A [Format] recognises a file and gives an [Index] of it. Each [Record] says
// where its bytes are [Stored], which [Digest] covers them, and how they become
// a field.Source. Views, verification and the mount need nothing else.
//
// A format reads through disk.Span, which reports a failed read by a panic, as a
// mapped file does. Package store turns that into an error around every call, so
// the code of a format need not check its reads.
package format

import (
	"context"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// HeadSize is how much of a file's start Recognise gets, if the file is that long.
const HeadSize = 4096

// A Format is one kind of file.
type Format struct {
	Name string
	// Endings, such as ".nersc", choose the format for a new file whose name has one.
	Endings []string
	// Types name the readings that one header may have, for a user to choose from.
	Types []string
	// Recognise tells the format by a file's first bytes and its size. It is nil for one that is only written.
	Recognise func(head []byte, size int64) bool
	// Doubtful means that files with no lattice data may begin in the same way, so that only Open can tell.
	Doubtful bool
	// Open indexes a file. It takes the file over, and closes it if it fails.
	Open func(file *disk.Contents, options Options) (Index, error)
	// Writing is nil for a format that is only read.
	Writing *Writing
}

// Options say how to index a file.
type Options struct {
	// Name is what the user called the file or set, for messages.
	Name string
	// Context, if not nil, can cancel the rare Open that has to read all the data.
	Context context.Context
	Reading
}

// Reading is the user's choices for reading a file. records.Options explains each.
type Reading struct {
	Extents                     lattice.Extents
	WordSize                    int
	Type, StoredBasis, CacheDir string
	NoVerify, Salvage           bool
}
