package tree

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/fusefs/internal/commit"
	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
)

// size is that of each payload of the fixture: a byte for each of 2×2×2×4 sites.
const size = 32

// me has no Thread, so its calls take no detour.
var me = Caller{Process: host.Process{ID: 1}}

// A fixture drives a writable tree as an adapter would.
type fixture struct {
	*testing.T
	tree *Tree
}

func filled(letter byte) string { return strings.Repeat(string(letter), size) }

// newFixture has a record for each letter, whose payload is filled with it.
func newFixture(t *testing.T, letters string) fixture {
	t.Helper()
	f, path := fixture{T: t}, filepath.Join(t.TempDir(), "f")
	w, err := ingest.OpenWriter(path, ingest.WriteOptions{Extents: lattice.Extents{2, 2, 2, 4}})
	f.must(err)
	var groups []ingest.Group
	for _, letter := range []byte(letters) {
		groups = append(groups, ingest.Group{Description: field.Description{Element: dtype.Uint8}, Data: []byte(filled(letter))})
	}
	f.must(w.AppendAll(t.Context(), groups...))
	f.must(w.Close())
	f.tree, err = Open(path, Options{Write: &ingest.WriteOptions{Mode: ingest.Append}})
	f.must(err)
	t.Cleanup(func() { f.must(f.tree.Close()) })
	return f
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) mustFail(err error, errno syscall.Errno) {
	f.Helper()
	if !errors.Is(err, errno) {
		f.Fatalf("expected %q, found %v", errno, err)
	}
}

func (f fixture) mustEqual(got, want string) {
	f.Helper()
	if got != want {
		f.Fatalf("expected %q, found %q", want, got)
	}
}

func (f fixture) node(path string) Node {
	f.Helper()
	n, err := Walk(f.tree.Root(), strings.FieldsFunc(path, func(r rune) bool { return r == '/' }))
	f.must(err)
	return n
}

func (f fixture) dir(path string) MutableDirectory { return f.node(path).(MutableDirectory) }

func (f fixture) stat(n Node) Attributes {
	f.Helper()
	a, err := n.Stat()
	f.must(err)
	return a
}

func (f fixture) list(path string) string {
	f.Helper()
	entries, err := f.node(path).(Directory).List()
	f.must(err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return strings.Join(names, " ")
}

func (f fixture) open(path string) Reader {
	f.Helper()
	r, err := f.node(path).(Regular).Open()
	f.must(err)
	return r
}

// drain reads and closes.
func (f fixture) drain(r Reader) string {
	f.Helper()
	defer r.Close()
	var text bytes.Buffer
	f.must(Copy(f.Context(), &text, r))
	return text.String()
}

func (f fixture) read(path string) string { return f.drain(f.open(path)) }

// begin makes or empties a file, and writes to it.
func (f fixture) begin(path, text string) Handle {
	f.Helper()
	dir, name := filepath.Split(path)
	var h Handle
	n, err := f.dir(dir).Lookup(name, me)
	if err == nil {
		h, err = n.(MutableRegular).OpenToWrite(os.O_WRONLY|os.O_TRUNC, me)
	} else {
		_, h, err = f.dir(dir).Create(name, os.O_WRONLY|os.O_TRUNC, 0o644, me)
	}
	f.must(err)
	f.must(h.Write([]byte(text), 0, me))
	return h
}

func end(h Handle) error {
	defer h.Close()
	return h.Flush(me)
}

func (f fixture) write(path, text string) { f.must(end(f.begin(path, text))) }

// empty unlinks the files of a record.
func (f fixture) empty(path string) {
	for name := range strings.FieldsSeq(f.list(path)) {
		f.must(f.dir(path).Unlink(name))
	}
}

// holdUp keeps a lease on a folder until resume is called.
func (f fixture) holdUp(dir *folder) (resume func()) {
	held, resumed := make(chan struct{}), make(chan struct{})
	go func() {
		_ = f.tree.engine.Change(me, dir.needs, func(*commit.Change) error {
			f.tree.mu.Unlock()
			defer f.tree.mu.Lock()
			close(held)
			<-resumed
			return nil
		})
	}()
	<-held
	return func() { close(resumed) }
}
