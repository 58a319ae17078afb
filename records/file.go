package records

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/qiofs/qiofs/lattice"
)

// Options say how to read a file. The zero Options suit nearly all files.
type Options struct {
	// Extents and WordSize (4 or 8) give Opaque records their shape.
	Extents  lattice.Extents
	WordSize int
	// CacheDir keeps the tables of files with site lists, for later processes to attach to.
	CacheDir string
	// NoVerify turns off the checksum test in reads of a Payload.
	NoVerify bool
}

// File is a QIO file or volume set, open for reading. Goroutines may share one.
type File struct {
	name    string
	options Options
	handle  *os.File  // of the master; other volumes hold no descriptor
	volumes []*volume // the master first
	set     setName
	sites   *siteIndex
	holders atomic.Int64
	closed  atomic.Bool
	watch   watch

	mu sync.RWMutex // a Writer extends the master and the index
	index
}

// Open opens a file, or a volume set by its plain name or any of its volumes.
// A file that is damaged further on still opens: see [File.Damage].
func Open(path string, options Options) (*File, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	f := &File{name: path, options: options}
	f.holders.Store(1)
	err := f.openVolumes()
	if err == nil {
		err = guard(f.buildIndex)
	}
	if err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func (o Options) validate() error {
	if o.WordSize != 0 && o.WordSize != 4 && o.WordSize != 8 {
		return invalidf("expected a word size of 4 or 8 bytes, found %d", o.WordSize)
	}
	if o.Extents != nil {
		return o.Extents.Validate()
	}
	return nil
}

// Close gives up the file. Reads in progress finish, and later ones fail.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return os.ErrClosed
	}
	f.release()
	return nil
}

// Hold keeps the file readable until release is called, even past Close or an
// edit by its Writer. It fails if the file is already gone.
func (f *File) Hold() (release func(), err error) {
	if err := f.hold(); err != nil {
		return nil, err
	}
	return sync.OnceFunc(f.release), nil
}

func (f *File) hold() error {
	for n := f.holders.Load(); n > 0; n = f.holders.Load() {
		if f.holders.CompareAndSwap(n, n+1) {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", f.name, os.ErrClosed)
}

func (f *File) release() {
	if f.holders.Add(-1) > 0 {
		return
	}
	for _, v := range f.volumes {
		v.close()
	}
	if f.sites != nil {
		f.sites.close()
	}
	if f.handle != nil {
		f.handle.Close()
	}
}

// access runs read, which uses the mappings, and then checks that the file is still what was indexed.
func (f *File) access(read func() error) error {
	if err := f.hold(); err != nil {
		return err
	}
	defer f.release()
	err := guard(read)
	if changed := f.checkUnchanged(); changed != nil {
		return changed
	}
	if errors.Is(err, ErrChanged) {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return err
}

func (f *File) master() *volume { return f.volumes[0] }

// Extents returns the lattice's extents, or nil if the file does not give them.
func (f *File) Extents() lattice.Extents { return slices.Clone(f.extents) }

// Container returns the packaging of the file.
func (f *File) Container() Container {
	return Container(slices.Index(containerNames, f.master().format.Name))
}

// Volumes returns how the sites are spread over files. Both kinds of partfile are Partfile.
func (f *File) Volumes() Volumes { return f.volumeFormat }

// Paths returns the files on disk that make up f, the master first.
func (f *File) Paths() []string {
	paths := make([]string, len(f.volumes))
	for i, v := range f.volumes {
		paths[i] = v.path
	}
	return paths
}

// Records returns the logical records in file order. Do not change the slice.
func (f *File) Records() []*Record {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Clip(f.records)
}

// XML returns the user's file metadata, or nil if there is none.
func (f *File) XML() ([]byte, error) { return f.text(f.fileXML) }

func (f *File) text(s span) (text []byte, err error) {
	err = f.access(func() error { text = s.text(); return nil })
	return text, err
}

// Damage returns what is wrong with the file's structure, each wrapping
// ErrDamaged. It reads no payloads: see [Record.Verify].
func (f *File) Damage() []error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Clone(f.damage)
}

// Pending reports whether the file ends in an append that was never sealed, and is ignored.
func (f *File) Pending() bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.master().pending
}

// RawCount returns the number of physical records in all volumes.
func (f *File) RawCount() int {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return len(f.master().frames) + f.rawEnds[len(f.rawEnds)-1]
}

// Raw returns the type and the unchecked data of physical record n, which must
// be less than RawCount. The master's records come first.
func (f *File) Raw(n int) (frameType string, data *io.SectionReader) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	v := f.master()
	if n >= len(v.frames) {
		n -= len(v.frames)
		i, _ := slices.BinarySearch(f.rawEnds, n+1)
		v, n = f.volumes[i], n-f.rawEnds[i-1]
	}
	s := v.span(n)
	return s.Type, io.NewSectionReader(rawData{f, s}, 0, s.Length)
}

type rawData struct {
	file *File
	span span
}

func (r rawData) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.file.access(func() error { r.span.read(p, offset); return nil }); err != nil {
		return 0, err
	}
	return len(p), nil
}
