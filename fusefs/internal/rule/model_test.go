package rule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// A model is programs that each mean to write one file, and whose steps
// interleave at random. It knows only what they meant, and what they have done.
type model struct {
	*driver
	random  *rand.Rand
	writers [Parts]*writer // the program that is writing each file
	done    [Parts]*writer // the last that finished it
	late    []Handle       // closed, but the kernel has yet to say so
	process int
}

type writer struct {
	text    string
	handle  Handle
	process int
	pending []int // offsets, in the order in which it writes them
	killed  bool
}

var meant = [Parts][]string{BinX: {"a4", "b4", "a3"}, Checksum: {"ABCD", "EFGH", "IJK"}, Payload: {"ABCD", "EFGH", "IJK"}, XML: {"<x>", "<yy>"}}

// advance takes one step of one program, and reports whether that was a close that returned 0.
func (m *model) advance() (closed bool) {
	part := Part(m.random.IntN(Parts))
	// Favour the programs that are running, or there would never be a moment with none.
	if busy := slices.IndexFunc(m.writers[:], func(w *writer) bool { return w != nil }); busy >= 0 && m.writers[part] == nil && m.random.IntN(8) > 0 {
		part = Part(busy)
	}
	switch w, luck := m.writers[part], m.random.IntN(20); {
	case luck == 0 && len(m.late) > 0:
		m.release(m.late[0])
		m.late = m.late[1:]
	case luck == 1:
		m.sync()
	case w == nil:
		m.begin(part)
	case luck == 2: // a child of the writer ends
		m.flush(w.handle, Close{Process: -1, Dying: m.random.IntN(2) == 0})
	case luck == 3 && len(w.pending) > 1 && len(w.pending) < len(w.text):
		// With one byte to go, it would leave what another program might have meant.
		w.killed = true
		m.end(part)
	case len(w.pending) > 0:
		at := w.pending[0]
		w.pending = w.pending[1:]
		w.killed = m.write(w.handle, at, w.text[at:at+1]) != 0 || w.killed
	default:
		return m.end(part)
	}
	return false
}

func (m *model) begin(part Part) {
	m.process++
	w := &writer{text: meant[part][m.random.IntN(len(meant[part]))], process: m.process}
	w.pending = m.random.Perm(len(w.text))
	if m.random.IntN(2) == 0 {
		slices.Sort(w.pending)
	}
	w.handle = m.open(part, w.process, trunc|m.random.IntN(2)*readWrite)
	m.writers[part] = w
}

func (m *model) end(part Part) (closed bool) {
	w := m.writers[part]
	m.writers[part], m.done[part], m.late = nil, w, append(m.late, w.handle)
	return m.flush(w.handle, Close{Dying: w.killed}) == 0 && !w.killed
}

// complete returns the record that the finished files make up, if they agree.
func (m *model) complete() (r record, isComplete bool) {
	for part := range Part(Parts) {
		if w := m.done[part]; m.writers[part] != nil || w == nil && part != Checksum || w != nil && w.killed {
			return r, false
		}
	}
	r = record{m.done[BinX].text, m.done[Payload].text, m.done[XML].text}
	sumAgrees := m.done[Checksum] == nil || m.done[Checksum].text == r.payload
	return r, sumAgrees && int(r.binx[1]-'0') == len(r.payload)
}

// check returns what is wrong after a step.
func (m *model) check(before record, commits int, closed bool) error {
	want, isComplete := m.complete()
	switch {
	case m.commits == commits && closed && isComplete && m.files[Payload].staged:
		return fmt.Errorf("a close left %v complete, but it %s", want, m.Waits())
	case m.commits == commits:
		return nil
	case slices.ContainsFunc(m.writers[:], func(w *writer) bool { return w != nil }):
		return fmt.Errorf("%v was committed while a file was being written", *m.record)
	case !isComplete || *m.record != want:
		return fmt.Errorf("%v replaced %v, but the writers finished %v, complete: %t", *m.record, before, want, isComplete)
	}
	m.done[Checksum] = nil // a checksum vouches for one commit
	return nil
}

// TestAgainstAModel checks that only what writers meant and finished is ever
// committed, and that the close which completes a new payload commits it.
func TestAgainstAModel(t *testing.T) {
	commits := 0
	for seed := range uint64(200) {
		m := &model{driver: empty(), random: rand.New(rand.NewPCG(seed, 1))}
		for step := range 400 {
			before, count := record{}, m.commits
			if m.record != nil {
				before = *m.record
			}
			if err := m.check(before, count, m.advance()); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
		}
		commits += m.commits
	}
	if commits < 200 {
		t.Errorf("only %d commits: the model hardly tests the rule", commits)
	}
}

func TestStepLeavesTheOldStateAlone(t *testing.T) {
	d := begun()
	h := d.open(Payload, 1, trunc)
	state := d.State
	before := fmt.Sprint(state)
	for _, e := range []Event{Write{Payload, h, 1, 0, 4}, Close{Part: Payload, Handle: h, Process: 1, Dying: true}, Release{Payload, h}, Unlink{BinX}} {
		if next, _ := Step(state, e); fmt.Sprint(state) != before || fmt.Sprint(next) == before {
			t.Errorf("%T: expected a new state beside the old one", e)
		}
	}
}
