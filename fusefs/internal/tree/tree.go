// Package tree shows one file or volume set as directories and files, for a mount and for cat.
package tree

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/qiofs/qiofs/records"
)

// Options say how to show a file.
type Options struct {
	View records.View
	Read records.Options
	// Write, if not nil, makes the mount writable. Its Reading is taken from Read.
	Write *records.WriteOptions
	// MountPoint is where the tree is mounted, as /proc spells it, or "".
	MountPoint string
	// Log, if not nil, gets each error that goes to status.
	Log *log.Logger
}

// A tree shows one file or volume set.
type Tree struct {
	path    string
	options Options
	writer  *records.Writer // nil if read-only
	staging staging
	created time.Time

	// change is held for all of a call that alters the tree. mu guards all
	// fields and nodes, and is dropped during long work so that reads go on.
	change, mu sync.Mutex

	file               *records.File
	release            func()       // of the hold on file
	stored             []*recordDir // in file order
	root, records, npy *folder
	nextIno            uint64
	info               []byte // info.json, until something changes
	errors             errorLog
}

// Inode numbers of the nodes that every tree has.
const (
	InoRoot = iota + 1
	InoControl
	inoFileXML
	inoInfo
	inoNpy
	inoRaw
	inoRecords
	InoStatus
	inoFirstFree
	inoFirstRaw = 1 << (InoBits - 1)
	InoBits     = 40
)

// Open opens a file or a volume set.
func Open(path string, options Options) (*Tree, error) {
	t := &Tree{path: path, options: options, nextIno: inoFirstFree, release: func() {}}
	err := t.openFile()
	if err == nil {
		err = t.checkView()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	if info, err := os.Stat(t.file.Paths()[0]); err == nil {
		t.created = info.ModTime()
	}
	t.staging = newStaging(t.file.Paths()[0])
	t.plant()
	return t, nil
}

func (t *Tree) openFile() (err error) {
	if t.options.Write == nil {
		t.file, err = records.Open(t.path, t.options.Read)
		return err
	}
	options := *t.options.Write
	if options.Reading = t.options.Read; options.Volumes != records.SingleFile {
		return errNotSingle(t.path)
	}
	if options.Mode != records.Append {
		// Find a bad view before the file is made, or emptied.
		if _, err := (records.Description{Extents: options.Extents}).ArrayShape(t.options.View); err != nil {
			return fmt.Errorf("%s: %w", t.path, err)
		}
	}
	if t.writer, err = records.OpenWriter(t.path, options); err != nil {
		return err
	}
	if t.adopt(); t.file.Volumes() != records.SingleFile {
		return errNotSingle(t.path)
	}
	return nil
}

func errNotSingle(path string) error {
	return fmt.Errorf("%s: only a single file can be mounted for writing: `qiofs convert` joins and splits volume sets", path)
}

func (t *Tree) checkView() error {
	fields := []records.Description{}
	if extents := t.file.Extents(); extents != nil {
		fields = append(fields, records.Description{Extents: extents})
	}
	for _, r := range t.file.Records() {
		if r.Kind == records.Field && r.Extents.String() != t.file.Extents().String() {
			fields = append(fields, r.Description)
		}
	}
	for _, field := range fields {
		if _, err := field.ArrayShape(t.options.View); err != nil {
			return fmt.Errorf("%s: %w", t.path, err)
		}
	}
	return nil
}

// adopt takes up the Writer's current File, and reports whether an edit replaced the last one.
func (t *Tree) adopt() (replaced bool) {
	file := t.writer.File()
	if t.info = nil; file == t.file {
		return false
	}
	t.release()
	t.file = file
	t.release, _ = file.Hold() // cannot fail: the Writer has it open, and only this tree uses the Writer
	return true
}

// plant makes the nodes that are there from the start.
func (t *Tree) plant() {
	t.root = t.newFolder(nil, "", InoRoot)
	t.records = t.newFolder(t.root, "records", inoRecords)
	t.npy = t.newFolder(t.root, "npy", inoNpy)
	t.root.children["raw"] = &rawDir{t}
	t.root.children["info.json"] = t.newReport(inoInfo, t.infoJSON)
	t.root.children["status"] = t.newReport(InoStatus, t.status)
	t.root.addFile(nameFileXML, inoFileXML, userXML(func() ([]byte, error) { return t.file.XML() }))
	all := t.file.Records()
	for n := range all {
		dir := t.newRecordDir(numbered(n, len(all)))
		dir.Modified, dir.index, dir.view = t.created, n, t.options.View
		t.stored = append(t.stored, dir)
	}
}

// numbered returns n in at least 4 digits, and as wide as any number below count.
func numbered(n, count int) string {
	return fmt.Sprintf("%0*d", max(4, len(strconv.Itoa(count-1))), n)
}

func (t *Tree) newIno(count uint64) uint64 {
	t.nextIno += count
	return t.nextIno - count
}

// mutate runs a change to the tree. Its error goes to status, unless it is a bare errno.
func (t *Tree) mutate(change func() error) error {
	if t.writer == nil {
		return errReadOnly
	}
	t.change.Lock()
	defer t.change.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.report(change())
}

// unlocked runs long work of a change, while reads go on.
func (t *Tree) unlocked(work func() error) error {
	t.mu.Unlock()
	defer t.mu.Lock()
	return work()
}

// Root returns the top directory.
func (t *Tree) Root() Directory { return t.root }

// File returns the file as it is now. In a writable tree, an edit replaces it.
func (t *Tree) File() *records.File {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.file
}

// Staged says what is not in the file yet, a line for each thing. It waits for a commit that is under way.
func (t *Tree) Staged() (lines []string) {
	_ = t.mutate(func() error { lines = t.staged(); return nil })
	return lines
}

// Close closes the file once its last Reader is closed. Staged files stay on disk.
func (t *Tree) Close() error {
	t.change.Lock()
	defer t.change.Unlock()
	t.release()
	if t.writer == nil {
		if t.file == nil {
			return nil
		}
		return t.file.Close()
	}
	return t.writer.Close()
}

// Of returns the Tree that a Root belongs to.
func Of(root Directory) *Tree { return root.(*folder).tree }
