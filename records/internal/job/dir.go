package job

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// BeforeChange is called before each change to a job's directory. Tests replace it, to die there.
var BeforeChange = func() {}

// IsGone reports whether an error comes of a removal: by the seal, an abort, or a later run of a node.
func IsGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESTALE) }

const dirPrefix, trashPrefix = "job-", "trash-"

// Label spells a job's name for its record's private XML, of which older QIO reads only 511 bytes.
func Label(name string) string {
	const longest = 64
	label := url.QueryEscape(name)
	if len(label) > longest {
		return label[:longest/2] + "~" + hash([]byte(name))
	}
	return label
}

// CheckName refuses a name that no directory could have.
func CheckName(name string) error {
	const longest = 255 - len(dirPrefix)
	if name == "" || len(url.QueryEscape(name)) > longest {
		return errs.Invalidf("expected a short name for the job, found %.60q", name)
	}
	return nil
}

// A Shelf is the hidden directory that holds the jobs of one file.
type Shelf string

// ShelfOf returns the shelf of a file or set. It exists only while there is a job.
func ShelfOf(file string) Shelf { return Shelf(disk.Sibling(file, ".parts")) }

// Names returns the jobs that have a directory.
func (s Shelf) Names() (names []string) {
	disk.Reveal(string(s))
	entries, _ := list(string(s)) // mostly there is no shelf
	for _, entry := range entries {
		escaped, isJob := strings.CutPrefix(entry, dirPrefix)
		if name, err := url.QueryUnescape(escaped); isJob && err == nil {
			names = append(names, name)
		}
	}
	return names
}

// A Dir is the directory of one job.
type Dir struct {
	shelf, path, name string
}

// Dir returns a job's directory, which need not exist.
func (s Shelf) Dir(name string) Dir {
	return Dir{string(s), filepath.Join(string(s), dirPrefix+url.QueryEscape(name)), name}
}

// Exists reports whether the job has a directory.
func (d Dir) Exists() bool { return slices.Contains(Shelf(d.shelf).Names(), d.name) }

// Remove ends the job in one step, and then frees its room, with any that a killed process left.
func (d Dir) Remove() error {
	disk.Reveal(d.path)
	BeforeChange()
	if err := os.Rename(d.path, filepath.Join(d.shelf, trashPrefix+rand.Text())); err != nil && !IsGone(err) {
		return err
	}
	entries, _ := list(d.shelf)
	for _, entry := range entries {
		if strings.HasPrefix(entry, trashPrefix) {
			BeforeChange()
			removeTree(filepath.Join(d.shelf, entry)) // a file that is still open elsewhere may stay until the next time
		}
	}
	BeforeChange()
	os.Remove(d.shelf) // another job may have begun
	return nil
}

// removeTree removes several files at once, as each waits for the disk or its server.
func removeTree(root string) {
	var removing errgroup.Group
	removing.SetLimit(16)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			removing.Go(func() error { return os.Remove(path) })
		}
		return nil
	})
	_, _ = removing.Wait(), os.RemoveAll(root)
}

// A Stage is a step of the seal that other processes must know of.
type Stage string

// The stages.
const (
	// Sealing tells a process that finds the file locked that the wait is worth while. It outlasts a seal that fails.
	Sealing Stage = "sealing"
	// Committing says that the record may come although the parts are removed.
	Committing Stage = "committing"
	// Moving says that volumes which lack their master are this job's parts.
	Moving Stage = "moving"
)

// Enter notes that this process has begun a stage, until it calls leave.
func (d Dir) Enter(stage Stage) (leave func(), err error) {
	path := filepath.Join(d.path, string(stage)+"."+rand.Text())
	return func() { os.Remove(path) }, makeDir(path)
}

// Entered reports whether any process is in a stage, or died there.
func (d Dir) Entered(stage Stage) bool {
	entries, _ := list(d.path)
	return slices.ContainsFunc(entries, func(name string) bool { return strings.HasPrefix(name, string(stage)+".") })
}

// makeDir always asks the file server, where a look first might be answered from this host's memory.
func makeDir(path string) error { return makeDirWith(path, 0o777) }

func makeDirWith(path string, perm fs.FileMode) error {
	BeforeChange()
	err := os.Mkdir(path, perm)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return disk.Real{}.SyncDir(filepath.Dir(path))
}

// list returns a directory's names in order.
func list(path string) ([]string, error) {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // another host may have made it since this one last looked
		disk.Reveal(path)
		dir, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, err
}
