package tree

import (
	"errors"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/fusefs/internal/stage"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/packing"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// Options say how to show a file.
type Options struct {
	View field.View
	Read store.Options
	// Write, if not nil, makes the tree writable. Its Reading is taken from Read.
	Write *ingest.WriteOptions
	// MountPoint is where the tree is mounted, as /proc spells it, or "".
	MountPoint string
	// Log, if not nil, gets each error and warning that goes to status.
	Log *log.Logger
}

// A Tree shows one file or volume set.
type Tree struct {
	path             string
	options          Options
	writer           *ingest.Writer // nil if read-only
	area             *stage.Area
	created          time.Time
	errors, warnings journal

	root, records, npy, raw *folder

	writing sync.Mutex
	mu      sync.Mutex
	idle    sync.Cond // a lease has ended
	chores  []func()  // see later
	active  int       // changes that have not ended

	file     *store.File
	release  func() // of the hold on file
	edits    uint64 // how often an edit has replaced file
	shifts   uint64 // how many of those may have renumbered the physical records
	epochs   uint64 // the Changes of the files that edits replaced
	revision uint64 // rises with all that info.json shows
	catalog  catalog
	summary  *summary
	infoSize *infoSize
	nextID   uint64
	handles  rule.Handle     // the latest
	detours  map[int]*detour // by thread
	unmaps   map[*file]func()
}

// The numbers of the nodes that every tree has, and the room for others.
const (
	InoRoot = iota + 1
	InoControl
	inoInfo
	inoNpy
	inoRaw
	inoRecords
	inoStats
	InoStatus
	inoFirstRaw = 1 << (InoBits - 1)
	InoBits     = 40
)

// Other nodes have an ID. Their inode number is that, followed by a count of their commits.
const (
	commitBits    = 8
	idFileXML     = 1
	idFirstRecord = 2
)

func inoOf(id uint64) uint64 { return id << commitBits }

// StagingOf returns the directory in which writes to a file are staged.
func StagingOf(path string) string { return stage.DirOf(path) }

// Open opens a file or a volume set.
func Open(path string, options Options) (*Tree, error) {
	t := &Tree{path: path, options: options, release: func() {}, detours: map[int]*detour{}, unmaps: map[*file]func(){}}
	t.idle.L, t.errors.log, t.warnings.log = &t.mu, options.Log, options.Log
	err := t.openFile()
	if err == nil {
		err = survey.Listing{File: t.file, Name: path, View: options.View}.Check()
	}
	if err != nil {
		return nil, errors.Join(err, t.closeFile())
	}
	if info, err := os.Stat(t.file.Paths()[0]); err == nil {
		t.created = info.ModTime()
	}
	t.area = stage.NewArea(t.file.Paths()[0])
	t.plant()
	return t, nil
}

func (t *Tree) openFile() (err error) {
	if t.options.Write == nil {
		t.file, err = store.Open(t.path, t.options.Read)
		return err
	}
	options := *t.options.Write
	options.Reading, options.Warn = t.options.Read, t.warn
	if options.Volumes != packing.SingleFile {
		return errNotSingle(t.path)
	}
	if options.Mode != ingest.Append {
		// Find a bad view before the file is made, or emptied.
		if _, err := (field.Description{Extents: options.Extents}).ArrayShape(t.options.View); err != nil {
			return fmt.Errorf("%s: %w", t.path, err)
		}
	}
	t.writer, err = ingest.OpenWriter(t.path, options)
	if err != nil {
		return err
	}
	t.holdFile(t.writer.File())
	if t.file.IsVolumeSet() {
		return errNotSingle(t.path)
	}
	return nil
}

// warn passes on what the Writer says of a commit that succeeded.
func (t *Tree) warn(text string) {
	t.warnings.add(text)
	if warn := t.options.Write.Warn; warn != nil {
		warn(text)
	}
}

func errNotSingle(path string) error {
	return fmt.Errorf("%s: only a single file can be mounted for writing: `qiofs convert` joins and splits volume sets", path)
}

// holdFile keeps the Writer's File readable while an edit replaces it.
func (t *Tree) holdFile(file *store.File) {
	t.file = file
	t.release, _ = file.Hold() // cannot fail: the Writer has it open, and only this tree uses the Writer
}

// plant makes the nodes that are there from the start.
func (t *Tree) plant() {
	t.catalog = newCatalog(t.file.NumRecords())
	t.nextID = firstIDOf(t.catalog.original)
	t.root = t.newFolder(nil, "", InoRoot)
	t.records = t.newFolder(t.root, "records", inoRecords)
	t.npy = t.newFolder(t.root, "npy", inoNpy)
	t.raw = t.newFolder(t.root, "raw", inoRaw)
	t.root.children["stats"] = statsDir{t}
	t.root.children["info.json"] = infoFile{t}
	t.root.children["status"] = NewReport(InoStatus, t.created, t.status)
	t.root.addFile(nameFileXML, inoOf(idFileXML), userXML(func() ([]byte, error) { return t.file.XML() }))
}

// newIDs returns the first of count IDs that no node has had.
func (t *Tree) newIDs(count uint64) uint64 {
	t.nextID += count
	return t.nextID - count
}

// epoch rises whenever another program has changed the file. It takes the lock.
func (t *Tree) epoch() uint64 {
	t.mu.Lock()
	file, past := t.file, t.epochs
	t.mu.Unlock()
	return past + uint64(file.Changes())
}

// Root returns the top directory.
func (t *Tree) Root() Directory { return t.root }

// Of returns the Tree that a Root belongs to.
func Of(root Directory) *Tree { return root.(*folder).tree }

// File returns the file as it is now. In a writable tree, an edit replaces it.
func (t *Tree) File() *store.File {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.file
}

// Close closes the file once its last Reader is closed. Staged files stay on disk.
func (t *Tree) Close() error {
	if t.writer == nil {
		return t.closeFile()
	}
	t.awaitIdle()
	for _, unmap := range t.unmaps {
		unmap()
	}
	t.area.Close()
	return t.closeFile()
}

func (t *Tree) closeFile() error {
	t.release()
	switch {
	case t.writer != nil:
		return t.writer.Close()
	case t.file != nil:
		return t.file.Close()
	}
	return nil
}
