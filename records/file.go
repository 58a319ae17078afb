package records

import (
	"context"
	"io"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/store"
)

// Options say how to read a file. The zero Options suit nearly all files.
type Options struct {
	// Extents and WordSize (4 or 8) give their shape to records whose metadata is absent or contradicts itself.
	Extents  lattice.Extents
	WordSize int
	// Type says what a file is where its bytes do not. "gauge" opens links that have no header, with Extents and
	// WordSize. "openqcd" or "ddalphaamg", and "npy" or "pyquda", choose between two readings of one header.
	Type string
	// StoredBasis gives the gamma basis of the file's fermions and propagators, or overrules what the file shows.
	StoredBasis string
	// CacheDir holds what later processes can use again: proofs, and the tables of files with site lists.
	CacheDir string
	// NoVerify turns off the checksum test in reads of a Payload.
	NoVerify bool
	// Salvage searches a damaged LIME or DIME file for records past a broken header.
	Salvage bool
}

// File is a lattice file or volume set, open for reading. Goroutines may share one.
type File struct{ file *store.File }

// Open opens a file of any known format, or a volume set by its plain name or any
// of its volumes. A file that is damaged further on still opens: see [File.Damage].
func Open(path string, options Options) (*File, error) {
	return OpenContext(context.Background(), path, options)
}

// OpenContext is Open that can be cancelled, since a compressed file is first unpacked.
func OpenContext(ctx context.Context, path string, options Options) (*File, error) {
	file, err := store.OpenContext(ctx, path, store.Options(options))
	if err != nil {
		return nil, err
	}
	return &File{file}, nil
}

// Close gives up the file. Reads in progress finish, and later ones fail.
func (f *File) Close() error { return f.file.Close() }

// Extents returns the lattice's extents, or nil if the file does not give them.
func (f *File) Extents() lattice.Extents { return f.file.Extents() }

// NumRecords returns the number of logical records.
func (f *File) NumRecords() int { return f.file.NumRecords() }

// Record returns record n, which must be less than NumRecords.
func (f *File) Record(n int) *Record {
	r := f.file.Record(n)
	return &Record{Description: Description(r.Description), Number: n, Reason: r.Reason, record: r}
}

// XML returns the user's file metadata, or nil if there is none.
func (f *File) XML() ([]byte, error) { return f.file.XML() }

// Damage returns what is wrong with the file's structure, each wrapping
// ErrDamaged. It reads no payloads: see [Record.Check].
func (f *File) Damage() []error { return f.file.Damage() }

// Notes returns what a user should know of the file though it is no damage, such as Options that had no effect.
func (f *File) Notes() []string { return f.file.Notes() }

// Outdated reports whether the file's name now leads to another version of it, or to nothing.
// The File still gives the records that it opened, or fails.
func (f *File) Outdated() bool { return f.file.Outdated() }

// RawCount returns the number of physical records in all volumes.
func (f *File) RawCount() int { return f.file.RawCount() }

// Raw returns the type and the unchecked data of physical record n, which must
// be less than RawCount. The master's records come first.
func (f *File) Raw(n int) (frameType string, data *io.SectionReader) { return f.file.Raw(n) }
