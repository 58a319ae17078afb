package store

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report/advice"
)

// MaxText is the limit on one metadata record, in bytes.
const MaxText = qio.MaxText

// File is a lattice file or volume set, open for reading. Goroutines may share one.
type File struct {
	index   format.Index
	options Options
	closed  atomic.Bool
	ledgers ledgers
}

// FileOf returns the File of an index, and takes over the caller's hold on it.
func FileOf(index format.Index, options Options) *File { return &File{index: index, options: options} }

// Index returns what the file's format found in it.
func (f *File) Index() format.Index { return f.index }

// Watch notices changes to the file.
func (f *File) Watch() *disk.Watch { return f.index.Watch() }

// Name returns what the user called the file or set.
func (f *File) Name() string { return f.Watch().Name() }

// Close gives up the file. Reads in progress finish, and later ones fail.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return os.ErrClosed
	}
	f.Watch().Release()
	return nil
}

// Hold keeps the file readable until release is called, even past Close or an
// edit by its Writer. It fails if the file is already gone.
func (f *File) Hold() (release func(), err error) {
	if err := f.Watch().Hold(); err != nil {
		return nil, err
	}
	return sync.OnceFunc(f.Watch().Release), nil
}

// Extents returns the lattice's extents, or nil if the file does not give them.
func (f *File) Extents() lattice.Extents { return slices.Clone(f.index.Summary().Extents) }

// Format returns the name of the file's format, such as "lime".
func (f *File) Format() string { return f.index.Summary().Format }

// Paths returns the files on disk that make up f, the master first.
func (f *File) Paths() []string { return f.Watch().Paths() }

// NumRecords returns the number of logical records.
func (f *File) NumRecords() int { return f.index.NumRecords() }

// Record returns record n, which must be less than NumRecords.
func (f *File) Record(n int) *Record {
	indexed := f.index.Record(n)
	return &Record{indexed.Heading(), n, f, indexed}
}

// XML returns the user's file metadata, or nil if there is none.
func (f *File) XML() ([]byte, error) { return read(f, f.index.XML) }

// Carried returns what a copy takes from the file besides its records.
func (f *File) Carried() (format.CarriedFile, error) { return read(f, f.index.Carried) }

// read takes something from the index that needs the file's bytes. It fails if they cannot be read, or have changed.
func read[T any](f *File, get func() T) (value T, err error) {
	if err := f.Watch().Access(func() error { value = get(); return nil }); err != nil {
		return *new(T), err
	}
	return value, nil
}

// Damage returns what is wrong with the file's structure, each wrapping
// ErrDamaged. It reads no payloads: see [Record.Check].
func (f *File) Damage() []error { return slices.Clone(f.index.Summary().Damage) }

// Notes returns what a user should know of the file though it is no damage, such as Options that had no effect.
func (f *File) Notes() []string {
	s := f.index.Summary()
	notes := slices.Clone(s.Notes)
	const unused = "%s: %v has no effect, as it is only for records whose own metadata is absent or contradictory"
	if f.options.Extents != nil && !s.UsedExtents {
		notes = append(notes, fmt.Sprintf(unused, f.Name(), advice.OptionExtents))
	}
	if f.options.WordSize != 0 && !s.UsedWordSize {
		notes = append(notes, fmt.Sprintf(unused+"; %v changes the precision of numbers", f.Name(), advice.OptionWordSize, advice.OptionFloat))
	}
	return notes
}

// PayloadSize returns the bytes in all its records together.
func (f *File) PayloadSize() (total int64) {
	for n := range f.NumRecords() {
		total += f.Record(n).Size()
	}
	return total
}

// Pending reports whether the file ends in an append that was never sealed, and is ignored.
func (f *File) Pending() bool { return f.index.Summary().Pending }

// Outdated reports whether the file's name now leads to another version of it, or to nothing.
// The File still gives the records that it opened, or fails.
func (f *File) Outdated() bool { return f.Watch().Outdated() }

// Changes looks at the file, and counts the times that other programs were found
// to have changed it. What was read at one count may differ from the file at the next.
func (f *File) Changes() int64 {
	_ = f.Watch().Check() // a change that fails reads is counted too
	return f.Watch().State().Changes
}

// IsVolumeSet reports whether the sites are spread over volumes.
func (f *File) IsVolumeSet() bool { return f.index.Summary().VolumeFormat != 0 }
