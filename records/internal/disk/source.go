package disk

import (
	"io"
	"math"
	"os"

	"github.com/qiofs/qiofs/lattice"
)

// A Source is where the bytes of a [Contents] come from: a file, a part of one, a
// spool. Goroutines may share one. A new kind needs nothing but these methods.
type Source interface {
	io.ReaderAt
	io.Closer
	// Version returns the version that the bytes have now, and so their size.
	Version() (Version, error)
	// Displaced reports whether the name that the bytes were found by now leads to others, or to none.
	Displaced() bool
	// Descriptor returns the open file that holds the bytes from offset on, or nil if there is none.
	Descriptor() (file *os.File, offset int64)
	// Rest gives up the descriptor, if the bytes can be found again without it.
	Rest()
}

// A Namespace is where paths lead: to the system's files, or also into archives.
// A format finds a file's other volumes and its companions through [Contents.Beside].
type Namespace interface {
	Open(path string) (*Contents, error)
	// Exists reports whether a name is taken, if only by a link that leads nowhere.
	Exists(path string) bool
	// Names lists a directory, as far as it can be read.
	Names(dir string) []string
}

// Files is the Namespace of the system's files. It does not enter archives, so writers use it.
type Files struct{}

// Open implements Namespace.
func (Files) Open(path string) (*Contents, error) { return OpenContents(path) }

// Exists implements Namespace.
func (Files) Exists(path string) bool { return Exists(path) }

// Names implements Namespace.
func (Files) Names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// A part is the Source of a range of another, such as a member of a tar archive.
type part struct {
	Source
	offset, length int64
}

// PartOf returns a range of whole, which it takes over.
func PartOf(whole Source, offset, length int64) Source { return part{whole, offset, length} }

func (p part) ReadAt(data []byte, offset int64) (int, error) {
	return io.NewSectionReader(p.Source, p.offset, p.length).ReadAt(data, offset)
}

func (p part) Version() (Version, error) {
	whole, err := p.Source.Version()
	return whole.Part(p.offset, min(p.length, max(whole.Size-p.offset, 0))), err
}

func (p part) Descriptor() (*os.File, int64) {
	file, offset := p.Source.Descriptor()
	return file, offset + p.offset
}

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
