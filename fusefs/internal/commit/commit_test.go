package commit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/fusefs/internal/host"
	"github.com/qiofs/qiofs/fusefs/internal/rule"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/ingest"
	"github.com/qiofs/qiofs/records/store"
)

// size is that of each payload: a byte for each of 2×2×2×4 sites.
const size = 32

var me = Caller{Process: host.Process{ID: 1}}

func filled(letter byte) string { return strings.Repeat(string(letter), size) }

// A fixture is an Engine on a file of two records, filled with a and b, with the least names that it needs.
type fixture struct {
	*testing.T
	*Engine
	path   string
	cancel func()
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	ctx, cancel := context.WithCancel(context.Background())
	f := fixture{T: t, path: filepath.Join(t.TempDir(), "f"), cancel: cancel}
	w, err := ingest.OpenWriter(f.path, ingest.WriteOptions{Extents: lattice.Extents{2, 2, 2, 4}})
	f.must(err)
	for _, letter := range []byte("ab") {
		f.must(w.Append(ctx, ingest.Group{Description: field.Description{Element: dtype.Uint8}, Data: []byte(filled(letter)), XML: []byte("<x/>")}))
	}
	f.must(w.Close())
	f.Engine, err = Open(ctx, f.path, Options{Write: &ingest.WriteOptions{Mode: ingest.Append}, Lock: new(sync.Mutex), Failed: func(error) {}, Edited: func(*Change) {}})
	f.must(err)
	t.Cleanup(func() { f.must(f.Close()) })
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

// mustHold reads the file afresh.
func (f fixture) mustHold(payloads ...string) {
	f.Helper()
	file, err := store.Open(f.path, store.Options{})
	f.must(err)
	defer file.Close()
	var found bytes.Buffer
	for n := range file.NumRecords() {
		p, err := file.Record(n).Payload(field.View{})
		f.must(err)
		f.must(p.Copy(f.Context(), &found))
	}
	if want := strings.Join(payloads, ""); found.String() != want {
		f.Fatalf("expected %s, found %s", want, &found)
	}
}

// An entry shows a string, and a directory is four of them.
type (
	entry struct {
		*File
		name, stored string
		of           *directory
	}
	directory struct {
		*Record
		parts [rule.Parts]*entry
	}
)

func (e *entry) Path() string   { return e.name }
func (e *entry) Needs() []*Unit { return []*Unit{e.Unit()} }
func (e *entry) Written()       {}

func (e *entry) Size() int64 {
	if e.Staged() != nil {
		return e.Staged().Size()
	}
	return int64(len(e.stored))
}

func (e *entry) OpenStored() (io.ReaderAt, func(), error) {
	return strings.NewReader(e.stored), func() {}, nil
}

func (e *entry) Committed(as AsWritten) {
	if e.stored = string(as.Text); e.of != nil && e.part == rule.Payload {
		r, _ := e.of.Stored()
		p, _ := r.Payload(e.of.View)
		data := make([]byte, size)
		_, _ = p.ReadAt(data, 0)
		e.stored = string(data)
	}
}

func (e *entry) Record(bool) *Record { return e.of.Record }

func (*directory) Path() string                   { return "record" }
func (*directory) Replaced(*Change, ...rule.Part) {}
func (*directory) Removed(*Change)                {}

func (f fixture) entry(at Slot, name, stored string, of *directory) *entry {
	e := &entry{name: name, stored: stored, of: of}
	e.File = f.NewFile(at, e)
	return e
}

func (f fixture) directory(serial int) *directory {
	d := new(directory)
	d.Record = f.NewRecord(serial, d)
	if d.IsStored() {
		for part, stored := range [rule.Parts]string{rule.Payload: filled('a' + byte(serial)), rule.XML: "<x/>"} {
			d.parts[part] = f.entry(d.Slot(rule.Part(part)), rule.Part(part).String(), stored, d)
		}
	}
	return d
}

func (f fixture) open(e *entry, flags int) (h *Handle, err error) {
	err = f.Change(me, e.Needs, func(c *Change) (err error) { h, err = e.Open(c, flags); return err })
	return h, err
}

func (f fixture) begin(e *entry, flags int, text string) *Handle {
	f.Helper()
	h, err := f.open(e, flags)
	f.must(err)
	f.must(h.Write([]byte(text), 0, me))
	return h
}

func end(h *Handle) error {
	defer h.Close()
	return h.Flush(me)
}

func (f fixture) remove(d *directory) error {
	return f.Change(me, func() []*Unit { return []*Unit{&d.Unit} }, d.Remove)
}

func TestStoredDataIsRefusedAtTheOpen(t *testing.T) {
	f := newFixture(t)
	payload := f.directory(0).parts[rule.Payload]
	for _, flags := range []int{os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_APPEND, os.O_RDWR | syscall.O_NONBLOCK} {
		_, err := f.open(payload, flags)
		f.mustFail(err, syscall.EPERM)
	}
	h, err := f.open(payload, os.O_WRONLY|syscall.O_NONBLOCK)
	f.must(err)
	truncate := func(size int64) error {
		return f.Change(me, payload.Needs, func(c *Change) error { return payload.Truncate(c, size, h) })
	}
	f.mustFail(h.Write([]byte("x"), 0, me), syscall.EPERM)
	f.mustFail(truncate(1), syscall.EPERM)
	if payload.Staged() != nil {
		t.Fatal("a refusal staged the payload")
	}
	f.must(truncate(0))
	f.must(h.Write([]byte(filled('c')), 0, me))
	f.must(end(h))
	f.mustHold(filled('c'), filled('b'))
}

func TestAWriterMayGoOnAfterItsFsync(t *testing.T) {
	f := newFixture(t)
	payload := f.directory(1).parts[rule.Payload]
	h := f.begin(payload, os.O_RDWR|os.O_TRUNC, filled('c'))
	f.must(payload.Sync(h, me))
	f.mustHold(filled('a'), filled('c'))
	f.must(h.Write([]byte("d"), 0, me))
	f.must(end(h))
	f.mustHold(filled('a'), "d"+filled('c')[1:])
}

func TestRecordsAreFollowedAsOthersGo(t *testing.T) {
	f := newFixture(t)
	first, second := f.directory(0), f.directory(1)
	f.must(f.remove(first))
	f.must(end(f.begin(second.parts[rule.Payload], os.O_WRONLY|os.O_TRUNC, filled('c'))))
	f.mustHold(filled('c'))
}

func TestAnArrayWaitsForItsXML(t *testing.T) {
	f := newFixture(t)
	d := f.directory(NotStored)
	xml := f.begin(f.entry(d.Slot(rule.XML), "record.xml", "", d), os.O_WRONLY|os.O_CREATE, "<mine/>")
	header := npy.Header{Element: dtype.Uint8, Shape: []int{4, 2, 2, 2}}.Marshal()
	f.must(end(f.begin(f.entry(Alone(rule.Array, false), "new.npy", "", d), os.O_WRONLY|os.O_CREATE, string(header)+filled('c'))))
	f.mustHold(filled('a'), filled('b'))
	f.must(end(xml))
	f.mustHold(filled('a'), filled('b'), filled('c'))
	if text, _ := f.File.Record(2).XML(); string(text) != "<mine/>" {
		t.Errorf("found the XML %s", text)
	}
}

func TestARefusedRenameIsUndone(t *testing.T) {
	f := newFixture(t)
	payload, scratch := f.directory(0).parts[rule.Payload], f.entry(Alone(rule.Scratch, false), "tmp", "", nil)
	f.must(end(f.begin(scratch, os.O_WRONLY|os.O_CREATE, "short")))
	undone := false
	f.mustFail(f.Change(me, scratch.Needs, func(c *Change) error {
		return scratch.Move(c, payload.Slot, payload.File, func() func() { return func() { undone = true } })
	}), syscall.EINVAL)
	if !undone || scratch.Kind() != rule.Scratch || scratch.Size() != 5 {
		t.Error("the scratch file is not as it was")
	}
	f.must(end(f.begin(payload, os.O_WRONLY|os.O_TRUNC, filled('c'))))
	f.mustHold(filled('c'), filled('b'))
}

func TestACancelledCommitLeavesTheFileAndWhatIsStaged(t *testing.T) {
	f := newFixture(t)
	payload := f.directory(0).parts[rule.Payload]
	h := f.begin(payload, os.O_WRONLY|os.O_TRUNC, filled('c'))
	f.cancel()
	f.mustFail(end(h), syscall.EIO)
	f.mustFail(f.remove(f.directory(1)), syscall.EIO)
	f.mustHold(filled('a'), filled('b'))
	if payload.Staged() == nil || !strings.Contains(payload.Unit().Waits(), "interrupted") {
		t.Errorf("it %s", payload.Unit().Waits())
	}
}

// With the Writer stopped, this test would hang if staging waited for the removal.
func TestOthersWriteDuringACommit(t *testing.T) {
	f := newFixture(t)
	first, second, removed := f.directory(0), f.directory(1), make(chan error)
	f.writing.Lock()
	go func() { removed <- f.remove(first) }()
	h := f.begin(second.parts[rule.Payload], os.O_WRONLY|os.O_TRUNC, filled('c'))
	f.writing.Unlock()
	f.must(errors.Join(end(h), <-removed))
	f.mustHold(filled('c'))
}
