package job

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk"
)

// An event is news about a node.
type event struct {
	Kind  eventKind        `json:"kind"`
	Node  int              `json:"node"`
	Share lattice.Checksum `json:"share,omitzero"`
}

type eventKind string

const (
	done    eventKind = "done"
	differs eventKind = "differs" // it was run again with other data
	spoilt  eventKind = "spoilt"  // its sites did not read back
	// These two leave what is known of the node's sites as it was.
	again  eventKind = "again"  // it is on disk, and a second run is being compared with it
	failed eventKind = "failed" // the input of that run could not be read
	// A count is about no node. Adding one proves that all events before it have been seen.
	count eventKind = "count"
)

func eventsOn(b board.Board) board.Log[event] { return board.Log[event]{Board: b, Name: "event"} }

func (s *session) events() board.Log[event] { return eventsOn(s.member.Board) }

// A tally has the state of each node that has an event.
type tally map[int]nodeState

type nodeState struct {
	event          // done, differs or spoilt
	comparing bool // a second run has begun and not ended
}

func tallyOf(events int, read func(n int) (event, error)) (tally, error) {
	t := tally{}
	for n := range events {
		e, err := read(n)
		if err != nil {
			return nil, err
		}
		t.add(e)
	}
	return t, nil
}

func (t tally) add(e event) {
	switch e.Kind {
	case done, differs, spoilt:
		t[e.Node] = nodeState{event: e}
	case again, failed:
		state, known := t[e.Node]
		if !known { // the first run died between its share and its event
			state.event = event{done, e.Node, e.Share}
		}
		t[e.Node] = nodeState{state.event, e.Kind == again}
	}
}

func (t tally) status(name string, nodes int) Status {
	s := Status{Name: name, Nodes: nodes, Awaited: []int{}}
	for node := range nodes {
		switch state := t[node]; {
		case state.Kind == differs:
			s.Differing = append(s.Differing, node)
		case state.Kind != done:
			s.Awaited = append(s.Awaited, node)
		case state.comparing:
			s.Repeating = append(s.Repeating, node)
		}
	}
	return s
}

// Status is how far a job has come.
type Status struct {
	Name string `json:"name"`
	// Nodes is 0 until the first process has reserved the record's room.
	Nodes int `json:"nodes"`
	// Awaited are the nodes whose sites are not on disk yet.
	Awaited []int `json:"awaited"`
	// Differing are the nodes that were run again with other data. They block the seal.
	Differing []int `json:"differing,omitempty"`
	// Repeating are on disk, but have a second run that has not ended. Only Finish seals without it.
	Repeating []int `json:"repeating,omitempty"`
}

// String returns one line, which is safe to print whatever the name.
func (s Status) String() string { return fmt.Sprintf("job %q %s", s.Name, s.state()) }

func (s Status) state() string {
	switch {
	case s.Nodes == 0:
		return "is beginning, and awaits all its nodes"
	case len(s.Differing) > 0:
		return fmt.Sprintf("cannot be sealed, as these nodes were run again with other data: %s; give it up with --abort", spell(s.Differing))
	case len(s.Awaited) == 0 && len(s.Repeating) > 0:
		return fmt.Sprintf("has all its nodes, and awaits the second run of these: %s; if that has died, run it again or use --finish", spell(s.Repeating))
	case len(s.Awaited) == 0:
		return "has all its nodes, and awaits the seal; if none of its processes is left, use --finish"
	case s.Nodes == 1:
		return "awaits its one node: 0"
	}
	text := fmt.Sprintf("awaits %d of %d nodes: %s", len(s.Awaited), s.Nodes, spell(s.Awaited))
	if len(s.Repeating) > 0 {
		text += ", and the second run of these: " + spell(s.Repeating)
	}
	return text
}

// obstacle returns nil if Finish can seal the job.
func (s Status) obstacle() error {
	if s.Nodes > 0 && len(s.Awaited)+len(s.Differing) == 0 {
		return nil
	}
	return errors.New("it " + s.state())
}

// spell returns the form "0,1,5-9" of ascending numbers.
func spell(nodes []int) string {
	var parts []string
	for len(nodes) > 0 {
		run := 1
		for run < len(nodes) && nodes[run] == nodes[0]+run {
			run++
		}
		if run < 3 {
			parts, nodes = append(parts, strconv.Itoa(nodes[0])), nodes[1:]
		} else {
			parts, nodes = append(parts, fmt.Sprintf("%d-%d", nodes[0], nodes[run-1])), nodes[run:]
		}
	}
	return strings.Join(parts, ",")
}

// Pending returns the job that has locked a master, or nil. It changes nothing,
// and so may lag behind another host for as long as this one caches names.
func Pending(master string) (*Status, error) {
	name, dir, locked := disk.JobOf(master)
	if !locked {
		return nil, nil
	}
	board.Reveal(dir)
	status, err := statusOn(board.Board(dir), name)
	if errors.Is(err, board.ErrGone) {
		return nil, nil
	}
	return &status, err
}

func statusOn(b board.Board, name string) (Status, error) {
	notice, err := b.Notice()
	if notice == "" || err != nil {
		return tally{}.status(name, 0), err
	}
	p, err := parsePlan(notice)
	if err != nil {
		return Status{}, err
	}
	events := eventsOn(b)
	t, err := tallyOf(events.Count(), events.Peek)
	return t.status(name, p.nodes()), err
}
