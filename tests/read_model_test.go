package tests

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

var readModelSeeds = flag.Uint64("read-seeds", 1, "seeds for each kind of mount in the model test of reading")

// TestReadModel interleaves readers and mappings with appends, edits, replacement
// and damage. A read that completes must equal one version of the record.
func TestReadModel(t *testing.T) {
	t.Parallel()
	for n, kind := range []struct {
		name, source, inner string
		flags               []string
	}{
		{"file", "data/f", "", nil},
		{"ensemble", "data", "f", nil},
		{"direct", "data", "f", []string{"--direct"}},
		{"writable", "data/f", "", []string{"--rw"}},
	} {
		for seed := range *readModelSeeds {
			t.Run(fmt.Sprint(kind.name, "-", seed), func(t *testing.T) {
				t.Parallel()
				dir := workDir(t)
				m := &readModel{t: t, random: rand.New(rand.NewPCG(seed, uint64(n))), file: dir + "/data/f", kind: kind.name}
				must(t, os.Mkdir(dir+"/data", 0o755))
				m.replace()
				m.tree = filepath.Join(mount(t, dir, kind.source, "mnt", kind.flags...), kind.inner)
				m.run(120)
			})
		}
	}
}

// A readModel knows every version that record 0 of a file has had.
type readModel struct {
	t          *testing.T
	random     *rand.Rand
	file, tree string
	kind       string // of mount: a writable one is changed through itself, and one of a file follows only appends

	versions [][]byte
	flipped  int64 // the offset in the file of a damaged byte, or 0
	tainted  bool  // the mount may still show a file that was damaged
	readers  []*readModelReader
	ticks    int
}

// A readModelReader gathers a payload piece by piece, in any order.
type readModelReader struct {
	file    *os.File
	mapping []byte // nil if it calls pread
	got     []byte
	pieces  [][2]int // still to be read
	mayFail bool
}

func (m *readModel) run(steps int) {
	defer func() {
		for len(m.readers) > 0 {
			m.drop(m.readers[0])
		}
	}()
	actions := []func(){m.open, m.open, m.open, m.step, m.step, m.step, m.step, m.step, m.step, m.step, m.finish, m.settle, m.appendRecord}
	switch m.kind {
	case "writable":
		actions = append(actions, m.editXML, m.editPayload)
	case "file":
		actions = append(actions, m.flip, m.flip, m.touch)
	default:
		actions = append(actions, m.editXML, m.editPayload, m.replace, m.flip, m.flip, m.flip, m.touch)
	}
	for range steps {
		actions[m.random.IntN(len(actions))]()
	}
	for len(m.readers) > 0 {
		m.finish()
	}
	if m.flipped != 0 {
		m.flip()
	}
	m.settle()
}

var readModelExtents = lattice.Extents{8, 8, 16, 16}

// newVersion makes a field that is large enough to be pushed ahead of its readers.
func (m *readModel) newVersion(words int) records.Group {
	data := make([]byte, int(readModelExtents.Volume())*words*4)
	_, _ = rand.NewChaCha8([32]byte{byte(len(m.versions))}).Read(data)
	m.versions = append(m.versions, data)
	m.t.Logf("version %d has %d bytes", len(m.versions)-1, len(data))
	return records.Group{Description: records.Description{Extents: readModelExtents, Element: dtype.Float32, Shape: []int{words}}, Data: data}
}

func (m *readModel) current() []byte { return m.versions[len(m.versions)-1] }

func (m *readModel) write(path string, mode records.Mode, change func(*records.Writer) error) {
	w, err := records.OpenWriter(path, records.WriteOptions{Mode: mode, Extents: readModelExtents})
	must(m.t, err)
	must(m.t, change(w))
	must(m.t, w.Close())
}

func (m *readModel) replace() {
	beside := filepath.Dir(m.file) + ".new"
	m.write(beside, records.Create, func(w *records.Writer) error { return w.Append(m.newVersion(200 + 25*m.random.IntN(2))) })
	must(m.t, os.Rename(beside, m.file))
	m.flipped = 0
}

func (m *readModel) appendRecord() {
	m.t.Log("append")
	m.ticks++
	if m.kind == "writable" {
		sh(m.t, m.tree, fmt.Sprint("cp -r records/0000 records/more", m.ticks))
		return
	}
	m.write(m.file, records.Append, func(w *records.Writer) error {
		return records.Write(w, records.Group{Description: records.Description{Kind: records.Global}}, []int32{1, 2, 3})
	})
}

func (m *readModel) editXML() {
	m.t.Log("edit record.xml")
	m.ticks++
	text := fmt.Appendf(nil, "<edit>%d</edit>", m.ticks)
	if m.kind == "writable" {
		must(m.t, os.WriteFile(m.tree+"/records/0000/record.xml", text, 0o644))
	} else if m.flipped == 0 {
		m.write(m.file, records.Append, func(w *records.Writer) error { return w.SetRecordXML(0, text) })
	}
}

func (m *readModel) editPayload() {
	group := m.newVersion(len(m.current()) / int(readModelExtents.Volume()) / 4)
	if m.kind == "writable" {
		must(m.t, os.WriteFile(m.tree+"/records/0000/payload", m.current(), 0o644))
		return
	}
	m.write(m.file, records.Append, func(w *records.Writer) error { return w.Replace(0, group) })
	m.flipped = 0
}

// flip damages a byte of the payload where it lies, or mends the one that is damaged.
func (m *readModel) flip() {
	const pastHeaders = 4096
	offset := m.flipped
	if offset == 0 {
		offset = pastHeaders + m.random.Int64N(int64(len(m.current()))-pastHeaders)
	}
	m.t.Logf("flip byte %d", offset)
	file, err := os.OpenFile(m.file, os.O_RDWR, 0)
	must(m.t, err)
	defer file.Close()
	var b [1]byte
	_, err = file.ReadAt(b[:], offset)
	must(m.t, err)
	_, err = file.WriteAt([]byte{^b[0]}, offset)
	must(m.t, err)
	m.flipped, m.tainted = offset-m.flipped, true
	for _, r := range m.readers {
		r.mayFail = true
	}
	m.touch()
}

// touch gives the file a time that it never had, however coarse the system's clock is.
func (m *readModel) touch() {
	m.t.Log("touch")
	m.ticks++
	must(m.t, os.Chtimes(m.file, time.Time{}, time.Unix(int64(m.ticks), 0)))
}

// settle waits until the mount shows the file as it is.
func (m *readModel) settle() {
	m.t.Log("settle")
	eventually(m.t, "the mount to follow the file", func() bool {
		got, err := os.ReadFile(m.tree + "/records/0000/payload")
		if err == nil {
			m.judge(got)
		}
		if m.flipped != 0 {
			return err != nil
		}
		return err == nil && bytes.Equal(got, m.current())
	})
	m.tainted = m.flipped != 0
}

func (m *readModel) judge(got []byte) {
	if !slices.ContainsFunc(m.versions, func(version []byte) bool { return bytes.Equal(got, version) }) {
		m.t.Fatalf("a complete read of %d bytes is no version of the record", len(got))
	}
}

func (m *readModel) open() {
	if len(m.readers) == 6 {
		m.finish()
	}
	file, err := os.Open(m.tree + "/records/0000/payload")
	isMapped, isScattered := m.random.IntN(3) == 0, m.random.IntN(3) == 0
	if err != nil && m.tainted {
		return
	}
	must(m.t, err)
	r := &readModelReader{file: file, mayFail: m.tainted}
	m.readers = append(m.readers, r)
	m.t.Logf("reader %d opens: mapped %v, scattered %v", file.Fd(), isMapped, isScattered)
	info, err := file.Stat()
	must(m.t, err)
	size := int(info.Size())
	r.got = make([]byte, size)
	if isMapped {
		// A private mapping works with --direct on any kernel, and shares the same pages.
		r.mapping, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
		must(m.t, err)
	}
	cuts := []int{0, m.random.IntN(size), m.random.IntN(size), m.random.IntN(size), size}
	slices.Sort(cuts)
	for i := range cuts[1:] {
		r.pieces = append(r.pieces, [2]int{cuts[i], cuts[i+1]})
	}
	if isScattered {
		m.random.Shuffle(len(r.pieces), func(i, j int) { r.pieces[i], r.pieces[j] = r.pieces[j], r.pieces[i] })
	}
}

func (m *readModel) step() {
	if len(m.readers) > 0 {
		m.advance(m.readers[m.random.IntN(len(m.readers))])
	}
}

func (m *readModel) finish() {
	for count := len(m.readers); count > 0 && len(m.readers) == count; {
		m.advance(m.readers[0])
	}
}

func (m *readModel) advance(r *readModelReader) {
	from, to := r.pieces[0][0], r.pieces[0][1]
	r.pieces = r.pieces[1:]
	err := r.read(from, to)
	m.t.Logf("reader %d reads %d to %d: %v", r.file.Fd(), from, to, err)
	switch {
	case errors.Is(err, io.EOF):
		m.t.Fatal("the payload ended before its size, which a reader would take for success")
	case err != nil && !r.mayFail:
		m.t.Fatalf("a read of good data failed: %v", err)
	case err != nil:
		m.drop(r)
	case len(r.pieces) == 0:
		m.judge(r.got)
		m.drop(r)
	}
}

func (r *readModelReader) read(from, to int) (err error) {
	if r.mapping == nil {
		_, err = r.file.ReadAt(r.got[from:to], int64(from))
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("SIGBUS: %v", fault)
		}
	}()
	copy(r.got[from:to], r.mapping[from:])
	return nil
}

func (m *readModel) drop(r *readModelReader) {
	if r.mapping != nil {
		must(m.t, syscall.Munmap(r.mapping))
	}
	r.file.Close()
	m.readers = slices.DeleteFunc(m.readers, func(other *readModelReader) bool { return other == r })
}
