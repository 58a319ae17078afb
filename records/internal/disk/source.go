package disk

import (
	"io"
	"os"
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
