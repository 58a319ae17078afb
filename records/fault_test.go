package records

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
)

const noFile = "there is no file"

// stateOf spells all that a reader sees in a file, a line for the header and for each record.
func stateOf(path string) string {
	f, err := Open(path, Options{})
	if errors.Is(err, fs.ErrNotExist) || err != nil && strings.Contains(err.Error(), "the master volume") {
		return noFile
	} else if err != nil {
		return err.Error()
	}
	defer f.Close()
	state := fmt.Sprintf("%s %v\n", must(f.XML()), f.Damage())
	for _, r := range f.all() {
		data, err := readAll(r, storedView)
		state += fmt.Sprintf("%s %v %.6x %v\n", must(r.XML()), r.record.Checkable, sha256.Sum256(data), err)
	}
	return state
}

var laterGroup = noisyGroup(99, small, Description{Element: dtype.Float32})

func laterLine() string {
	return fmt.Sprintf("%s true %.6x <nil>\n", laterGroup.XML, sha256.Sum256(laterGroup.Data))
}

// A trial runs one change under every fault, and with a loss of power before every call.
type trial struct {
	*testing.T
	start         disktest.Image
	stateOf       func(path string) string
	path, crashed string
	before, after string
	rng           *rand.Rand
	seen          map[[sha256.Size]byte]string
	// recover, if not nil, is given each new state that a loss of power leaves at crashed.
	recover func(state string)
}

func newTrial(t *testing.T, start disktest.Image, stateOf func(string) string) *trial {
	tr := &trial{
		T: t, start: start, stateOf: stateOf, path: tempPath(t), crashed: tempPath(t),
		rng: rand.New(rand.NewPCG(1, 2)), seen: map[[sha256.Size]byte]string{},
	}
	start.Restore(filepath.Dir(tr.path))
	tr.before = stateOf(tr.path)
	return tr
}

// loseAnyPower checks that every state that a loss of power could leave is allowed.
func (tr *trial) loseAnyPower(d *disktest.Disk, allowed ...string) {
	for _, files := range d.Crashes(tr.rng) {
		key := sha256.Sum256(fmt.Append(nil, files))
		state, seen := tr.seen[key]
		if !seen {
			files.Restore(filepath.Dir(tr.crashed))
			state = tr.stateOf(tr.crashed)
			tr.seen[key] = state
		}
		if !slices.Contains(allowed, state) {
			tr.Errorf("fault %d in mode %d, then a loss of power at call %d, leaves\n%s\nwant one of %q", d.FailAt, d.Mode, d.Calls, state, allowed)
			return
		}
		if !seen && tr.recover != nil {
			tr.recover(state)
		}
	}
}

// divert starts afresh on a simulated disk.
func (tr *trial) divert(mode disktest.Mode, allowed *[]string) (d *disktest.Disk, undo func()) {
	tr.start.Restore(filepath.Dir(tr.path))
	d, undo = disktest.Divert(filepath.Dir(tr.path))
	d.Mode, *allowed = mode, []string{tr.before, tr.after}
	// A disk writes the four aligned bytes of a seal whole, so a short write there is not combined with a loss of power.
	if mode != disktest.Halfway {
		d.BeforeCall = func() { tr.loseAnyPower(d, *allowed...) }
	}
	return d, undo
}

var errUntold = errors.New("the change does not tell whether it failed")

// judge checks what a change left, and returns that.
func (tr *trial) judge(d *disktest.Disk, err error) string {
	allowed, state := []string{tr.before, tr.after}, tr.stateOf(tr.path)
	if d.FailAt < 0 {
		allowed = allowed[1:]
	}
	switch {
	case errors.Is(err, errUntold):
	case d.FailAt < 0:
		check(tr, err)
	default:
		wantError(tr, err, disktest.ErrInjected)
	}
	if !slices.Contains(allowed, state) {
		tr.Fatalf("fault %d in mode %d leaves\n%s", d.FailAt, d.Mode, state)
	}
	tr.loseAnyPower(d, allowed...)
	return state
}

// everyFault calls run, which returns how many calls the change made, once with no fault and then for each.
func (tr *trial) everyFault(run func(failAt int, mode disktest.Mode) (calls int)) {
	if tr.after == tr.before || strings.Contains(tr.after, "damaged") {
		tr.Fatalf("without a fault, the change leaves\n%s", tr.after)
	}
	calls := run(-1, disktest.Once)
	if calls == 0 {
		tr.Fatal("the change goes round the disk seam")
	}
	for call := 0; call < calls && !tr.Failed(); call++ {
		for mode := range disktest.Modes {
			run(call, mode)
		}
	}
	tr.Logf("%d faults injected, %d distinct states after a loss of power", calls*int(disktest.Modes), len(tr.seen))
}

// tryCommit tries a Writer's method. Whatever happens, the file must take another append.
func tryCommit(t *testing.T, packaging Packaging, start disktest.Image, commit func(*Writer) error) {
	tr := newTrial(t, start, stateOf)
	reopen := func(path string) *Writer {
		return must(OpenWriter(path, WriteOptions{Mode: Append, Packaging: Packaging{ChunkSize: packaging.ChunkSize}}))
	}
	tr.recover = func(state string) {
		_, undo := disktest.Divert(filepath.Dir(tr.crashed)) // it syncs nothing, and so is quick
		defer undo()
		w := reopen(tr.crashed)
		if err := errors.Join(w.Append(laterGroup), w.Close()); err != nil || stateOf(tr.crashed) != state+laterLine() {
			tr.Errorf("an append after a loss of power gives %v, and leaves\n%s", err, stateOf(tr.crashed))
		}
	}
	w := reopen(tr.path)
	check(t, errors.Join(commit(w), w.Close()))
	tr.after = stateOf(tr.path)
	tr.everyFault(func(failAt int, mode disktest.Mode) int {
		var allowed []string
		d, undo := tr.divert(mode, &allowed)
		defer undo()
		w := reopen(tr.path)
		defer func() { w.Close() }()
		d.Calls, d.FailAt = 0, failAt
		err := commit(w)
		calls, state := d.Calls, tr.judge(d, err)
		d.FailAt = -1
		if mode == disktest.ForGood {
			w.Close()
			w = reopen(tr.path)
		}
		allowed = append(allowed, state+laterLine())
		check(tr, w.Append(laterGroup))
		tr.loseAnyPower(d, state+laterLine())
		if names := entriesOf(filepath.Dir(tr.path)); len(names) != len(start) {
			tr.Fatalf("fault %d in mode %d leaves the files %v", failAt, mode, names)
		}
		return calls
	})
}

func imageOf(t *testing.T, packaging Packaging, suffix string) disktest.Image {
	files := disktest.ImageOf(filepath.Dir(create(t, small, packaging, mixedGroups()[:3]...)))
	for name := range files {
		files[name] += suffix
	}
	return files
}

func asSet(p Packaging) Packaging {
	p.Volumes, p.Order, p.Grid = Multifile, lattice.EvenOdd, lattice.Extents{1, 1, 1, 2}
	return p
}

func TestCommitsSurviveFaultsAndPowerLoss(t *testing.T) {
	t.Parallel()
	added := noisyGroup(7, small, Description{Element: dtype.Complex128, Shape: []int{3, 3}})
	commits := map[string]func(*Writer) error{
		"append":     func(w *Writer) error { return w.Append(added) },
		"batch":      func(w *Writer) error { return w.AppendAll(t.Context(), mixedGroups()[1:3]...) },
		"record XML": func(w *Writer) error { return w.SetRecordXML(1, []byte("<edited/>")) },
		"file XML":   func(w *Writer) error { return w.SetFileXML([]byte("<edited/>")) },
		"replace":    func(w *Writer) error { return w.Replace(0, added) },
		"remove": func(w *Writer) error {
			_, err := w.RemoveAll(t.Context(), must(ParseSelection("0,2")))
			return err
		},
	}
	try := func(name string, packaging Packaging, suffix string, commit func(*Writer) error) {
		t.Run(fmt.Sprint(packaging.Container, " ", name), func(t *testing.T) {
			t.Parallel()
			tryCommit(t, packaging, imageOf(t, packaging, suffix), commit)
		})
	}
	chunked := Packaging{Container: DIME, ChunkSize: 301}
	for name, commit := range commits {
		try(name, Packaging{}, "", commit)
	}
	for _, name := range []string{"append", "batch", "replace"} {
		try(name, chunked, "", commits[name])
	}
	try("append after a newline", Packaging{}, "\n", commits["append"])
	try("append to a set", asSet(chunked), "", commits["append"])
	try("batch to a set", asSet(Packaging{}), "", commits["batch"])
}

// tryMaking tries something that makes the file at a path.
func tryMaking(t *testing.T, start disktest.Image, stateOf func(string) string, makeAt func(path string) error) {
	tr := newTrial(t, start, stateOf)
	if err := makeAt(tr.path); !errors.Is(err, errUntold) {
		check(t, err)
	}
	tr.after = stateOf(tr.path)
	tr.everyFault(func(failAt int, mode disktest.Mode) int {
		var allowed []string
		d, undo := tr.divert(mode, &allowed)
		defer undo()
		d.FailAt = failAt
		state := tr.judge(d, makeAt(tr.path))
		if names := entriesOf(filepath.Dir(tr.path)); mode != disktest.ForGood && state == tr.before && len(names) != len(start) {
			tr.Fatalf("fault %d in mode %d leaves the files %v", failAt, mode, names)
		}
		return d.Calls
	})
}

func bytesAt(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return noFile
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func TestNewFilesSurviveFaultsAndPowerLoss(t *testing.T) {
	t.Parallel()
	in := open(t, create(t, small, Packaging{}, mixedGroups()...), Options{})
	opening := func(options WriteOptions) func(string) error {
		options.Extents, options.XML = small, []byte("<new/>")
		return func(path string) error {
			w, err := OpenWriter(path, options)
			if err != nil {
				return err
			}
			return w.Close()
		}
	}
	converting := func(p Packaging) func(string) error {
		return func(path string) error {
			_, err := Convert(context.Background(), in, path, ConvertOptions{Packaging: p})
			return err
		}
	}
	for name, c := range map[string]struct {
		start   disktest.Image
		stateOf func(string) string
		makeAt  func(string) error
	}{
		"create":           {nil, stateOf, opening(WriteOptions{})},
		"create a set":     {nil, stateOf, opening(WriteOptions{Packaging: asSet(Packaging{})})},
		"truncate":         {imageOf(t, Packaging{}, ""), stateOf, opening(WriteOptions{Mode: Truncate})},
		"convert":          {nil, stateOf, converting(Packaging{Container: DIME})},
		"convert to a set": {nil, stateOf, converting(asSet(Packaging{}))},
		"bake":             {nil, bytesAt, func(path string) error { return in.Record(0).Bake(context.Background(), path, View{}, nil) }},
	} {
		t.Run(name, func(t *testing.T) { tryMaking(t, c.start, c.stateOf, c.makeAt) })
	}
}

func TestCacheTablesSurviveFaultsAndPowerLoss(t *testing.T) {
	t.Parallel()
	set := create(t, small, asSet(Packaging{}), mixedGroups()[0])
	tables := func(path string) (state string) {
		for name := range disktest.ImageOf(filepath.Dir(path)) {
			if name[0] != '.' {
				state += name + bytesAt(filepath.Join(filepath.Dir(path), name))
			}
		}
		return state
	}
	tryMaking(t, nil, tables, func(path string) error {
		f, err := Open(set, Options{CacheDir: filepath.Dir(path)})
		check(t, err) // a cache that fails is no error
		check(t, f.Close())
		return errUntold
	})
}

// A set cannot be replaced in one step. But the old one must be whole until all of the new one is on disk.
func TestTruncatingASetSyncsFirst(t *testing.T) {
	t.Parallel()
	four := asSet(Packaging{})
	four.Grid = lattice.Extents{1, 2, 1, 2}
	tr := newTrial(t, imageOf(t, four, ""), stateOf)
	truncate := func() error {
		w, err := OpenWriter(tr.path, WriteOptions{Mode: Truncate, Extents: small, XML: []byte("<new/>"), Packaging: asSet(Packaging{})})
		if err != nil {
			return err
		}
		return w.Close()
	}
	for failAt, failed := 0, true; failed; failAt++ {
		tr.start.Restore(filepath.Dir(tr.path))
		d, undo := disktest.Divert(filepath.Dir(tr.path))
		d.FailAt, d.Mode = failAt, disktest.ForGood
		failed = truncate() != nil
		undo()
		if state := stateOf(tr.path); d.Syncs < 2 && state != tr.before {
			t.Fatalf("before both new volumes are synced, the set is\n%s", state)
		}
		// Whatever is left, stale volumes included, truncating again works.
		check(t, truncate())
		if volumes := must(filepath.Glob(tr.path + ".vol*")); len(volumes) != 2 || stateOf(tr.path) != "<new/> []\n" {
			t.Fatalf("after fault %d, truncating again leaves %v and\n%s", failAt, volumes, stateOf(tr.path))
		}
	}
}
