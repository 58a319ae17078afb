package job

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qiofs/qiofs/records/report/advice"
)

// Status is how far a job has come.
type Status struct {
	Name string `json:"name"`
	// Nodes is 0 while the first process is starting.
	Nodes int `json:"nodes"`
	// Awaited are the nodes of the latest launch whose sites are not on disk.
	Awaited []int `json:"awaited"`
	// OtherLaunch are those of them that have a part from another launch.
	OtherLaunch []int `json:"other_launch,omitempty"`
}

// String returns one line, which is safe to print whatever the name.
func (s Status) String() string { return fmt.Sprintf("job %q %s", s.Name, s.State()) }

// State is String without its subject.
func (s Status) State() string {
	switch {
	case s.Nodes == 0:
		return "is beginning, and awaits all its nodes"
	case len(s.Awaited) == 0:
		return fmt.Sprintf("has all its nodes, and awaits the seal; if none of its processes is left, %v", advice.FinishJob)
	case s.Nodes == 1:
		return "awaits its one node: 0"
	}
	text := fmt.Sprintf("awaits %d of %d nodes: %s", len(s.Awaited), s.Nodes, spell(s.Awaited))
	if len(s.OtherLaunch) > 0 {
		text += "; " + AboutStrangers(s.OtherLaunch)
	}
	return text
}

// AboutStrangers explains why the parts of some nodes do not count.
func AboutStrangers(nodes []int) string {
	return fmt.Sprintf("these have parts from another launch: %s. Run all nodes in one launch or, if the parts belong together, %v", spell(nodes), advice.MixLaunches)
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

// A Look is all that a job has at one moment.
type Look struct {
	Status Status
	Run    Run
	Parts  []Part // in the order of their nodes
}

// IsWhole reports whether the record can be sealed.
func (l Look) IsWhole() bool { return l.Status.Nodes > 0 && len(l.Status.Awaited) == 0 }

// Look returns the run that has all its parts, or else the one that began last.
func (d Dir) Look(mixLaunches bool) (Look, error) {
	latest, began := Look{Status: Status{Name: d.name, Awaited: []int{}}}, time.Time{}
	files, err := d.runFiles()
	if err != nil || len(files) == 0 {
		return latest, err
	}
	parts, err := d.allParts()
	if err != nil {
		return latest, err
	}
	for _, file := range files {
		l := Look{Status: Status{Name: d.name}}
		if l.Run, err = d.readRun(file); err != nil {
			return latest, err
		}
		l.Status.Nodes = l.Run.Nodes
		l.Parts, l.Status.Awaited, l.Status.OtherLaunch = choose(parts, file.tag, mixLaunches, 0, l.Run.Nodes)
		if l.IsWhole() {
			return l, nil
		}
		if info, err := os.Stat(filepath.Join(d.path, file.name)); err == nil && !info.ModTime().Before(began) {
			latest, began = l, info.ModTime()
		}
	}
	return latest, nil
}

func (d Dir) allParts() (parts []Part, err error) {
	groups, err := list(d.partsDir())
	for _, group := range groups {
		if dir := filepath.Join(d.partsDir(), group); !strings.Contains(group, ".") && err == nil {
			var names []string
			names, err = list(dir)
			parts = append(parts, doneIn(dir, names)...)
		}
	}
	return parts, err
}

// StillHas reports whether none of a Look's parts has been withdrawn since.
func (d Dir) StillHas(l Look) bool {
	parts, _ := d.allParts() // what cannot be listed is not there
	has := map[Part]bool{}
	for _, p := range parts {
		has[p] = true
	}
	return !slices.ContainsFunc(l.Parts, func(p Part) bool { return !has[p] })
}
