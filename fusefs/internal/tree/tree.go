package tree

import (
	"context"
	"errors"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
	"github.com/qiofs/qiofs/records/survey"
)

// Options say how to show a file.
type Options struct {
	// Until, if not nil, can cancel the opening of a file, which may have to be unpacked.
	Until context.Context
	View  field.View
	Read  store.Options
	// Write, if not nil, makes the tree writable. Its Reading is taken from Read.
	Write *ingest.WriteOptions
	// MountPoint is where the tree is mounted, as /proc spells it, or "".
	MountPoint string
	// Log, if not nil, gets each error and warning that goes to status.
	Log *log.Logger
	// Listener, if not nil, hears each of those warnings too.
	Listener func(warning string)
}

// A Tree shows one file or volume set.
type Tree struct {
	path             string
	options          Options
	created          time.Time // the file's modification time, when it was opened
	errors, warnings journal
	cancel           func() // all commits

	root, records, npy, raw *folder

	summary  atomic.Pointer[summary]
	infoSize atomic.Pointer[infoSize]

	searching  sync.Mutex // guards propagator, and comes before mu
	propagator *propagatorFile

	mu         sync.Mutex
	engine     *commit.Engine
	catalog    catalog
	clock      clock
	rawWritten time.Time // of the first physical record, by the clock
	nextID     uint64
	detours    map[int]*detour // by thread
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
	inoPropagator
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

// Open opens a file or a volume set.
func Open(path string, options Options) (_ *Tree, err error) {
	t := &Tree{path: path, options: options, detours: map[int]*detour{}}
	t.errors.log, t.warnings.log = options.Log, options.Log
	ctx, cancel := context.WithCancel(report.To(context.Background(), report.Listener{Note: t.warn}))
	t.cancel = cancel
	if options.Until != nil {
		defer context.AfterFunc(options.Until, cancel)()
	}
	t.engine, err = commit.Open(ctx, path, commit.Options{
		View: options.View, Read: options.Read, Write: options.Write, MountPoint: options.MountPoint,
		Lock: &t.mu, Failed: func(err error) { _ = t.errors.report(err) }, Edited: t.forgetRaw,
	})
	if err != nil {
		return nil, err
	}
	if err := (survey.Listing{File: t.engine.File, Name: path, View: options.View}).Check(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	t.plant()
	return t, nil
}

func (t *Tree) warn(text string) {
	t.warnings.add(text)
	if t.options.Listener != nil {
		t.options.Listener(text)
	}
}

// plant makes the nodes that are there from the start.
func (t *Tree) plant() {
	t.created = modifiedAt(t.engine.File)
	t.clock = newClock(t.path, t.engine.File, t.options, t.created)
	t.catalog, t.rawWritten = newCatalog(), t.clock.latest
	t.nextID = firstIDOf(t.engine.Original)
	t.root = t.newFolder(nil, "", InoRoot)
	t.records = t.newFolder(t.root, "records", inoRecords)
	t.npy = t.newFolder(t.root, "npy", inoNpy)
	t.raw = t.newFolder(t.root, "raw", inoRaw)
	t.root.children["stats"] = statsDir{t}
	t.root.children["info.json"] = infoFile{t}
	t.root.children["status"] = NewReport(InoStatus, t.created, t.status)
	xml := userXML(func() ([]byte, error) { return t.engine.File.XML() })
	t.root.addFile(nameFileXML, inoOf(idFileXML), xml).Modified = t.clock.original(0)
}

// newIDs returns the first of count IDs that no node has had.
func (t *Tree) newIDs(count uint64) uint64 {
	t.nextID += count
	return t.nextID - count
}

// epoch rises whenever another program has changed the file. It takes the lock.
func (t *Tree) epoch() uint64 {
	t.mu.Lock()
	file, past := t.engine.File, t.engine.PastChanges
	t.mu.Unlock()
	return past + uint64(file.Changes())
}

// Root returns the top directory.
func (t *Tree) Root() Directory { return t.root }

// File returns the file as it is now. In a writable tree, an edit replaces it.
func (t *Tree) File() *store.File {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.engine.File
}

// Interrupt makes all commits fail, and returns once those under way have cleaned up. Their files stay staged.
func (t *Tree) Interrupt() {
	t.cancel()
	t.engine.Settle()
}

// Close closes the file once its last Reader is closed. Staged files stay on disk.
func (t *Tree) Close() error {
	defer t.cancel()
	return t.engine.Close()
}
