package records

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/lattice"
)

// stateOf spells all that a reader sees in a file, a line for the header and for each record.
func stateOf(path string) string {
	f, err := Open(path, Options{})
	if err != nil {
		return err.Error()
	}
	defer f.Close()
	state := fmt.Sprintf("%s %v\n", must(f.XML()), f.Damage())
	for _, r := range f.Records() {
		data, err := readAll(r, storedView)
		state += fmt.Sprintf("%s %v %.6x %v\n", must(r.XML()), r.Checkable(), sha256.Sum256(data), err)
	}
	return state
}

var laterGroup = noisyGroup(99, small, Description{Element: dtype.Float32})

func laterLine() string {
	return fmt.Sprintf("%s true %.6x <nil>\n", laterGroup.XML, sha256.Sum256(laterGroup.Data))
}

// A trial runs one commit under every fault.
type trial struct {
	*testing.T
	packaging     Packaging
	start         image
	commit        func(*Writer) error
	path, crashed string
	before, after string
	rng           *rand.Rand
	seen          map[[sha256.Size]byte]string
}

func (tr *trial) openOn(path string, d disk) *Writer {
	w, err := openWriter(path, WriteOptions{Mode: Append, Packaging: Packaging{ChunkSize: tr.packaging.ChunkSize}}, d)
	check(tr, err)
	return w
}

// loseAnyPower checks that every state that a power loss could leave is allowed, and can be appended to.
func (tr *trial) loseAnyPower(d *simDisk, allowed ...string) {
	for _, files := range d.crashes(tr.rng) {
		key := sha256.Sum256(fmt.Append(nil, files))
		state, seen := tr.seen[key]
		if !seen {
			files.restore(filepath.Dir(tr.crashed))
			state = stateOf(tr.crashed)
		}
		if !slices.Contains(allowed, state) {
			tr.Fatalf("fault %d in mode %d, then power loss at call %d, leaves\n%s\nwant one of %q", d.failAt, d.mode, d.calls, state, allowed)
		}
		if tr.seen[key] = state; !seen {
			w := tr.openOn(tr.crashed, draftDisk{})
			check(tr, w.Append(laterGroup))
			if w.Close(); stateOf(tr.crashed) != state+laterLine() {
				tr.Fatalf("an append after power loss leaves\n%s", stateOf(tr.crashed))
			}
		}
	}
}

// run returns the number of calls that the commit made.
func (tr *trial) run(failAt int, mode faultMode) int {
	tr.start.restore(filepath.Dir(tr.path))
	d := newSimDisk(tr.start)
	allowed := []string{tr.before, tr.after}
	// A disk writes the four aligned bytes of a seal whole, so a short write there is not combined with power loss.
	if mode != failHalfway {
		d.beforeCall = func() { tr.loseAnyPower(d, allowed...) }
	}
	w := tr.openOn(tr.path, d)
	defer func() { w.Close() }()
	d.calls, d.failAt, d.mode = 0, failAt, mode
	err := tr.commit(w)
	calls, state := d.calls, stateOf(tr.path)
	if failAt < 0 {
		check(tr, err)
		allowed = allowed[1:]
	} else {
		wantError(tr, err, errInjected)
	}
	if !slices.Contains(allowed, state) {
		tr.Fatalf("fault %d in mode %d leaves\n%s", failAt, mode, state)
	}
	tr.loseAnyPower(d, allowed...)
	if d.failAt = -1; mode == failForGood {
		w.Close()
		w = tr.openOn(tr.path, d)
	}
	allowed = append(allowed, state+laterLine())
	check(tr, w.Append(laterGroup))
	tr.loseAnyPower(d, state+laterLine())
	if names := entriesOf(filepath.Dir(tr.path)); len(names) != len(tr.start) {
		tr.Fatalf("fault %d in mode %d leaves the files %v", failAt, mode, names)
	}
	return calls
}

func tryEveryFault(t *testing.T, packaging Packaging, start image, commit func(*Writer) error) (faults, crashes int) {
	tr := &trial{
		T: t, packaging: packaging, start: start, commit: commit, path: tempPath(t), crashed: tempPath(t),
		rng: rand.New(rand.NewPCG(1, 2)), seen: map[[sha256.Size]byte]string{},
	}
	start.restore(filepath.Dir(tr.path))
	tr.before = stateOf(tr.path)
	w := tr.openOn(tr.path, draftDisk{})
	check(t, commit(w))
	w.Close()
	if tr.after = stateOf(tr.path); tr.after == tr.before || !strings.HasSuffix(tr.after, "<nil>\n") {
		t.Fatalf("without a fault, the commit leaves\n%s", tr.after)
	}
	for call := range tr.run(-1, failOnce) {
		for mode := range faultModes {
			tr.run(call, mode)
			faults++
		}
	}
	return faults, len(tr.seen)
}

func TestCommitsSurviveFaultsAndPowerLoss(t *testing.T) {
	t.Parallel()
	added := noisyGroup(7, small, Description{Element: dtype.Complex128, Shape: []int{3, 3}})
	commits := map[string]func(*Writer) error{
		"append":     func(w *Writer) error { return w.Append(added) },
		"record XML": func(w *Writer) error { return w.SetRecordXML(1, []byte("<edited/>")) },
		"file XML":   func(w *Writer) error { return w.SetFileXML([]byte("<edited/>")) },
		"replace":    func(w *Writer) error { return w.Replace(0, added) },
		"remove":     func(w *Writer) error { return w.Remove(1) },
	}
	var faults, crashes int
	try := func(name string, packaging Packaging, suffix string, commit func(*Writer) error) {
		t.Run(name, func(t *testing.T) {
			start := imageOf(filepath.Dir(create(t, small, packaging, mixedGroups()[:3]...)))
			for name := range start {
				start[name] += suffix
			}
			f, c := tryEveryFault(t, packaging, start, commit)
			faults, crashes = faults+f, crashes+c
		})
	}
	for _, packaging := range []Packaging{{}, {Container: DIME, ChunkSize: 301}} {
		for name, commit := range commits {
			try(fmt.Sprint(packaging.Container, " ", name), packaging, "", commit)
		}
		try(fmt.Sprint(packaging.Container, " append after a newline"), packaging, "\n", commits["append"])
		packaging.Volumes, packaging.Order, packaging.Grid = Multifile, lattice.EvenOdd, lattice.Extents{1, 1, 1, 2}
		try(fmt.Sprint(packaging.Container, " append to a set"), packaging, "", commits["append"])
	}
	t.Logf("%d faults injected, %d distinct states after power loss", faults, crashes)
}
