package ensemble

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qiofs/qiofs/fusefs/internal/tree"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// write adds a record of one number to a file.
func write(t *testing.T, path string, mode records.Mode, value int32) {
	t.Helper()
	w, err := records.OpenWriter(path, records.WriteOptions{Mode: mode, Extents: lattice.Extents{2, 2}})
	must(t, err)
	must(t, records.Write(w, records.Group{Description: records.Description{Kind: records.Global}}, []int32{value}))
	must(t, w.Close())
}

func replace(t *testing.T, path string, value int32) {
	t.Helper()
	beside := filepath.Join(t.TempDir(), "new")
	write(t, beside, records.Create, value)
	must(t, os.Rename(beside, path))
}

func find(e *Ensemble, path string) (tree.Node, error) {
	return tree.Walk(e.Root(), strings.Split(path, "/"))
}

func fileAt(t *testing.T, e *Ensemble, path string) *File {
	t.Helper()
	n, err := find(e, path)
	must(t, err)
	return n.(*File)
}

func valueOf(t *testing.T, open func() (tree.Reader, error)) int32 {
	t.Helper()
	r, err := open()
	must(t, err)
	defer r.Close()
	var data bytes.Buffer
	must(t, tree.Copy(t.Context(), &data, r))
	return int32(binary.NativeEndian.Uint32(data.Bytes()))
}

func (e *Ensemble) openCount() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.members)
}

// changed waits until a path has another number than an old node, and returns its new node.
func changed(t *testing.T, e *Ensemble, path string, old *File) (now *File) {
	t.Helper()
	eventually(t, "a new number", func() bool {
		now = fileAt(t, e, path)
		return now.attributes.Ino != old.attributes.Ino
	})
	return now
}

func TestAReplacedFileGetsNewInodes(t *testing.T) {
	dir := t.TempDir()
	replace(t, dir+"/a", 1)
	e := OpenDirectory(dir, tree.Options{})
	defer e.Close()
	const payload = "a/records/0000/payload"
	old := fileAt(t, e, payload)
	held, err := old.Open()
	must(t, err)
	workingDir, err := find(e, "a/records/0000")
	must(t, err)

	replace(t, dir+"/a", 2)
	now := changed(t, e, payload, old)
	if now.attributes.Ino == old.attributes.Ino || valueOf(t, now.Open) != 2 {
		t.Error("the new file has the old number or the old contents")
	}
	if _, err := old.Open(); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("expected ESTALE from the old node, found %v", err)
	}
	if valueOf(t, func() (tree.Reader, error) { return held, nil }) != 1 {
		t.Error("a reader lost the contents that it had opened")
	}
	through, err := tree.Walk(workingDir, []string{"payload"})
	must(t, err)
	if valueOf(t, through.(*File).Open) != 2 {
		t.Error("a directory does not follow its file")
	}
}

func TestASingleFileGrowsAndOutlivesItsName(t *testing.T) {
	path := t.TempDir() + "/a"
	replace(t, path, 1)
	e, err := OpenFile(path, tree.Options{})
	must(t, err)
	defer e.Close()
	old := fileAt(t, e, "records/0000/payload")
	write(t, path, records.Append, 2)
	eventually(t, "the new record", func() bool { _, err := find(e, "records/0001"); return err == nil })
	if now := fileAt(t, e, "records/0000/payload"); now.attributes.Ino != old.attributes.Ino {
		t.Error("an append changed the number of another record's payload")
	}
	if valueOf(t, old.OpenLatest) != 1 {
		t.Error("the old node cannot be read after an append")
	}
	replace(t, path, 3)
	eventually(t, "the replacement to be seen", func() bool { fileAt(t, e, "status"); return e.members[path].hasComplained })
	if valueOf(t, fileAt(t, e, "records/0001/payload").Open) != 2 {
		t.Error("the tree went with its name")
	}
}

func TestAFileThatWasClosedKeepsItsNumbers(t *testing.T) {
	dir := t.TempDir()
	for n := range int32(5) {
		replace(t, fmt.Sprint(dir, "/", n), n)
	}
	e := OpenDirectory(dir, tree.Options{})
	defer e.Close()
	e.capacity = 2
	var files []*File
	for n := range 5 {
		files = append(files, fileAt(t, e, fmt.Sprint(n, "/records/0000/payload")))
	}
	for n, old := range files {
		f := fileAt(t, e, fmt.Sprint(n, "/records/0000/payload"))
		if f.attributes.Ino != old.attributes.Ino || valueOf(t, f.Open) != int32(n) || e.openCount() > 2 {
			t.Errorf("file %d is wrong, or %d files are open", n, e.openCount())
		}
	}
}

func TestARemovedFileIsClosedUnasked(t *testing.T) {
	dir := t.TempDir()
	replace(t, dir+"/a", 1)
	e := OpenDirectory(dir, tree.Options{})
	defer e.Close()
	fileAt(t, e, "a/status")
	must(t, os.Remove(dir+"/a"))
	eventually(t, "the file to be closed", func() bool { return e.openCount() == 0 })
	eventually(t, "its name to go", func() bool { _, err := find(e, "a"); return errors.Is(err, syscall.ENOENT) })
}

func TestOpenFileTellsWhyItCannot(t *testing.T) {
	if _, err := OpenFile(t.TempDir()+"/absent", tree.Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("found %v", err)
	}
}
