package disk

import (
	"io"
	"math"
	"os"

	"github.com/qiofs/qiofs/lattice"
)

// A reader is a Source that is no file: it has one version, and nothing to close.
type reader struct {
	io.ReaderAt
	size int64
}

// SourceOf returns the bytes of a reader, which must not change.
func SourceOf(r io.ReaderAt, size int64) Source { return reader{r, size} }

// Unmapped returns the sites that lie one after another behind a reader. Fetch them under [Guard].
func Unmapped(r io.ReaderAt, siteSize int) lattice.Storage {
	return SpanOf(&Contents{source: SourceOf(r, math.MaxInt64)}, "", 0, math.MaxInt64).Storage(siteSize)
}

func (r reader) Version() (Version, error)   { return Version{Size: r.size}, nil }
func (reader) Displaced() bool               { return false }
func (reader) Descriptor() (*os.File, int64) { return nil, 0 }
func (reader) Rest()                         {}
func (reader) Close() error                  { return nil }
