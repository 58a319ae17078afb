package records

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/qiofs/qiofs/lattice"
)

// Mode says what OpenWriter does about a file that exists.
type Mode uint8

// The modes.
const (
	// Create makes a new file, and refuses one that exists.
	Create Mode = iota
	// Append keeps the file's records, and refuses a file that does not exist.
	Append
	// Truncate starts again with no records, whether or not the file exists.
	Truncate
)

// WriteOptions say how to open a file for writing.
type WriteOptions struct {
	Mode Mode
	// Extents are those of a new file. With Append they may be nil, and must otherwise match.
	Extents lattice.Extents
	// XML is the user's metadata for a new file.
	XML []byte
	Packaging
	// Reading applies to the Writer's File.
	Reading Options
}

// Writer commits records to a file, of which it holds the lock. When a method
// returns nil the change is on disk. When it fails, or power does, the file holds
// the old state or the new one. Goroutines may share a Writer.
type Writer struct {
	packaging Packaging
	disk      disk

	mu          sync.Mutex
	file        *File
	lock        *os.File
	tails       []tail // one for each volume
	dirty       bool   // an append or a cut failed, and the tails are still to be cut
	inherited   bool   // the last writer may have been killed before it synced
	dirUnsynced bool   // an edit's rename may not be on disk yet
	broken      error
}

// OpenWriter opens a file or volume set in QIO's own layout for writing. It
// cuts off an append that was never sealed, and refuses a damaged file.
func OpenWriter(path string, options WriteOptions) (*Writer, error) {
	if options.Mode != Append {
		text, err := checkText(options.XML)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		d, err := newDraft(path, options, text)
		if err != nil {
			return nil, err
		}
		defer d.discard()
		if err := d.publish(); err != nil {
			return nil, err
		}
	}
	return openWriter(path, options, realDisk{})
}

func openWriter(path string, options WriteOptions, disk disk) (*Writer, error) {
	// An edit must replace the target of a symbolic link, not the link.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	w := &Writer{packaging: options.Packaging, disk: disk, inherited: true}
	err := w.open(path, options)
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open(path string, options WriteOptions) (err error) {
	masterPath := path
	if set, _ := identify(path); set != nil {
		masterPath = set.path(0)
	} else if !exists(path) {
		if set, found := findSet(path); found {
			masterPath = set.path(0)
		}
	}
	if w.lock, err = lock(masterPath); err != nil {
		return err
	}
	if w.file, err = Open(path, options.Reading); err != nil {
		return err
	}
	if err := w.file.checkWritable(); err != nil {
		return err
	}
	if options.Extents != nil && !slices.Equal(options.Extents, w.file.extents) {
		return invalidf("%s: expected the extents %s, found %s", path, options.Extents, w.file.extents)
	}
	w.packaging.Container, w.packaging.Native = w.file.Container(), false
	if err := w.packaging.Validate(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	os.Remove(w.rewritePath()) // left by an edit that was killed
	w.findTails()
	if w.file.master().pending {
		return w.cutTails()
	}
	return nil
}

// grammar is QIO's own layout, in the letters of role.
var grammar = regexp.MustCompile(`^FL?f(Rr(IN?|X?)BC)*$`)

func (f *File) checkWritable() error {
	if len(f.damage) > 0 {
		return fmt.Errorf("%w; a damaged file cannot be written: save its records with `qiofs convert --salvage`", f.damage[0])
	}
	sequence := make([]byte, len(f.master().frames))
	for n, fr := range f.master().frames {
		sequence[n] = byte(roleOf(fr.Type))
	}
	if f.header == nil || f.unchecked || !grammar.Match(sequence) {
		return invalidf("%s: only files in QIO's own layout can be written: make one with `qiofs convert`", f.name)
	}
	return nil
}

// File returns the file as it is now, for reading; do not close it. An edit puts
// a new File in its place and closes the old one: see [File.Hold]. For a volume
// set, it has only the records that were there when the Writer was opened.
func (w *Writer) File() *File {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.file
}

// Close gives up the lock. There is nothing left to write.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.broken, os.ErrClosed) {
		return w.broken
	}
	w.broken = os.ErrClosed
	if w.file != nil {
		w.file.Close()
	}
	if w.lock != nil {
		return w.lock.Close()
	}
	return nil
}

// commit runs one change, once the file is known to be as the last one left it.
func (w *Writer) commit(change func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	if err := w.checkUnchanged(); err != nil {
		return err
	}
	if w.dirty {
		if err := w.cutTails(); err != nil {
			return err
		}
	}
	if w.inherited {
		if err := w.withVolume(0, diskFile.Sync); err != nil {
			return err
		}
		w.inherited, w.dirUnsynced = false, true
	}
	if err := w.syncRename(); err != nil {
		return err
	}
	return change()
}

func (w *Writer) checkUnchanged() error {
	master := w.file.master()
	held, err := w.file.handle.Stat()
	if err != nil {
		return err
	}
	if now, err := os.Stat(master.path); err != nil || !os.SameFile(now, held) || !w.dirty && now.Size() != w.tails[0].size {
		return fmt.Errorf("%s: %w: another program moved, replaced or resized it", master.path, ErrChanged)
	}
	return w.file.checkUnchanged()
}
