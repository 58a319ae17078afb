package fusefs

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
	// AllowOther opens the mount to other users, subject to the modes of its files.
	AllowOther bool
	// PageCache lets the kernel read ahead, which speeds up small reads and slows large ones.
	// It is for read-only mounts.
	PageCache bool
	// Log, if not nil, gets each error that goes to status.
	Log *log.Logger
}

// A tree shows one file or volume set.
type tree struct {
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
	inoRoot = iota + 1
	inoControl
	inoFileXML
	inoInfo
	inoNpy
	inoRaw
	inoRecords
	inoStatus
	inoFirstFree
	inoFirstRaw = 1 << (inoBits - 1)
	inoBits     = 40
)

// openRoot opens a file, a volume set or a directory of them. Nothing under avoid is touched.
func openRoot(path, avoid string, options Options) (root directory, closeRoot func() error, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if options.Write != nil {
			return nil, nil, fmt.Errorf("%s: a directory of files is always read-only: to write, mount one file", path)
		}
		e := newEnsemble(avoid, options)
		return e.directory(path, inoRoot), e.close, nil
	}
	t, err := openTree(path, options)
	if err != nil {
		return nil, nil, err
	}
	return t.root, t.close, nil
}

func openTree(path string, options Options) (*tree, error) {
	t := &tree{path: path, options: options, nextIno: inoFirstFree, release: func() {}}
	err := t.openFile()
	if err == nil {
		err = t.checkView()
	}
	if err != nil {
		t.close()
		return nil, err
	}
	if info, err := os.Stat(t.file.Paths()[0]); err == nil {
		t.created = info.ModTime()
	}
	t.staging = newStaging(t.file.Paths()[0])
	t.plant()
	return t, nil
}

func (t *tree) openFile() (err error) {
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

func (t *tree) checkView() error {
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
func (t *tree) adopt() (replaced bool) {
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
func (t *tree) plant() {
	t.root = t.newFolder(nil, "", inoRoot)
	t.records = t.newFolder(t.root, "records", inoRecords)
	t.npy = t.newFolder(t.root, "npy", inoNpy)
	t.root.children["raw"] = &rawDir{t}
	t.root.children["info.json"] = t.newReport(inoInfo, t.infoJSON)
	t.root.children["status"] = t.newReport(inoStatus, t.status)
	t.root.addFile(nameFileXML, inoFileXML, userXML(func() ([]byte, error) { return t.file.XML() }))
	all := t.file.Records()
	for n := range all {
		dir := t.newRecordDir(numbered(n, len(all)))
		dir.modified, dir.index, dir.view = t.created, n, t.options.View
		t.stored = append(t.stored, dir)
	}
}

// numbered returns n in at least 4 digits, and as wide as any number below count.
func numbered(n, count int) string {
	return fmt.Sprintf("%0*d", max(4, len(strconv.Itoa(count-1))), n)
}

func (t *tree) newIno(count uint64) uint64 {
	t.nextIno += count
	return t.nextIno - count
}

// mutate runs a change to the tree. Its error goes to status, unless it is a bare errno.
func (t *tree) mutate(change func() error) error {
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
func (t *tree) unlocked(work func() error) error {
	t.mu.Unlock()
	defer t.mu.Lock()
	return work()
}

func (t *tree) close() error {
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
