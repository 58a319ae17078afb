package job

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// groupSize nodes share a directory.
const groupSize = 64

func (d Dir) partsDir() string { return filepath.Join(d.path, "parts") }

func (d Dir) groupDir(node int) string {
	return filepath.Join(d.partsDir(), strconv.Itoa(node/groupSize))
}

// A Part is one attempt at a node's bytes.
type Part struct {
	Node int
	// Sum is whatever checksum the node took of its input. It is known once the part is done.
	Sum uint64

	tag
	stem string // of its files' paths
}

// Path returns the file that has the bytes.
func (p Part) Path() string { return p.stem + ".data" }

func (p Part) begunTicket() string { return p.stem + ".begun" }

func (p Part) doneTicket() string { return fmt.Sprintf("%s.%x.done", p.stem, p.Sum) }

// doneIn returns the parts whose tickets are among the names of a directory.
func doneIn(dir string, names []string) (parts []Part) {
	for _, name := range names {
		words := strings.Split(name, ".")
		if len(words) != 6 || words[5] != "done" {
			continue
		}
		node, nodeErr := strconv.Atoi(words[0])
		sum, sumErr := strconv.ParseUint(words[4], 16, 64)
		if nodeErr == nil && sumErr == nil && node >= 0 {
			parts = append(parts, Part{node, sum, tag{words[1], words[2]}, filepath.Join(dir, strings.Join(words[:4], "."))})
		}
	}
	return parts
}

// Withdraw removes all earlier attempts at a node, and returns those that were done.
func (d Dir) Withdraw(node int) ([]Part, error) {
	dir := d.groupDir(node)
	names, err := list(dir)
	if IsGone(err) {
		return nil, nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, strconv.Itoa(node)+".") })
	// Tickets go first, so that none is ever seen without its bytes.
	for _, name := range names {
		if !strings.HasSuffix(name, ".data") {
			err = cmp.Or(err, remove(filepath.Join(dir, name)))
		}
	}
	for _, name := range names {
		// Its process may have renamed the ticket just before that was to be removed.
		if stem, isData := strings.CutSuffix(name, ".data"); isData && !(Part{stem: filepath.Join(dir, stem)}).IsDone() {
			err = cmp.Or(err, remove(filepath.Join(dir, name)))
		}
	}
	if len(names) > 0 && err == nil {
		err = disk.Real{}.SyncDir(dir)
	}
	if IsGone(err) {
		err = nil
	}
	return doneIn(dir, names), err
}

func remove(path string) error {
	BeforeChange()
	if err := os.Remove(path); !IsGone(err) {
		return err
	}
	return nil
}

// Begin makes the empty file of a new part, for a run that has joined.
func (d Dir) Begin(r Run, node int) (Part, error) {
	p := Part{Node: node, tag: r.tag()}
	p.stem = filepath.Join(d.groupDir(node), fmt.Sprintf("%d.%s.%s", node, p.tag, rand.Text()[:16]))
	if err := makeDir(d.groupDir(node)); err != nil {
		return p, err
	}
	for _, path := range []string{p.begunTicket(), p.Path()} {
		BeforeChange()
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			p.Discard()
			return p, err
		}
	}
	return p, nil
}

// Publish makes a part count. Its bytes must be on disk, and its Sum set.
func (p Part) Publish() error {
	BeforeChange()
	if err := os.Rename(p.begunTicket(), p.doneTicket()); err != nil {
		return err
	}
	return disk.Real{}.SyncDir(filepath.Dir(p.stem))
}

// Discard removes a part. What cannot be removed goes with the job.
func (p Part) Discard() {
	for _, path := range []string{p.doneTicket(), p.begunTicket(), p.Path()} {
		_ = remove(path)
	}
}

// MayBeLast reports whether it is worth looking at all the parts, now that p is done. Of several
// nodes that end together at least one is told so, since each lists only after its own change.
// strangers are p's neighbours from other launches, if nothing else is missing among them.
func (d Dir) MayBeLast(p Part, nodes int, mixLaunches bool) (may bool, strangers []int, err error) {
	dir, first := d.groupDir(p.Node), p.Node/groupSize*groupSize
	names, err := list(dir)
	if err != nil {
		return false, nil, err
	}
	_, awaited, strangers := choose(doneIn(dir, names), p.tag, mixLaunches, first, min(first+groupSize, nodes))
	switch {
	case len(awaited) > len(strangers):
		return false, nil, nil
	case len(awaited) > 0 || mixLaunches || nodes <= groupSize:
		return len(awaited) == 0, strangers, nil
	}
	hint := "." + p.String()
	if err := makeDir(dir + hint); err != nil {
		return false, nil, err
	}
	names, err = list(d.partsDir())
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, hint) })
	return len(names)*groupSize >= nodes, nil, err
}

// choose takes a part of a run for each node from first up to end. strangers are
// the awaited nodes whose parts would do, if they were not of another launch.
func choose(parts []Part, run tag, mixLaunches bool, first, end int) (chosen []Part, awaited, strangers []int) {
	best := map[int]Part{}
	for _, p := range parts {
		if run.admits(p.tag, true) && best[p.Node].tag != run {
			best[p.Node] = p
		}
	}
	awaited = []int{}
	for node := first; node < end; node++ {
		p, found := best[node]
		if run.admits(p.tag, mixLaunches) {
			chosen = append(chosen, p)
			continue
		}
		if awaited = append(awaited, node); found {
			strangers = append(strangers, node)
		}
	}
	return chosen, awaited, strangers
}

// SameRun reports whether two parts are of one launch, with the same terms.
func (p Part) SameRun(other Part) bool { return p.tag == other.tag }

// IsDone reports whether the part still has its ticket.
func (p Part) IsDone() bool {
	names, _ := list(filepath.Dir(p.stem)) // what cannot be listed is not there
	return slices.ContainsFunc(doneIn(filepath.Dir(p.stem), names), func(done Part) bool { return done.stem == p.stem })
}

// Remnants are what a job had at one moment, and nothing that came later.
type Remnants struct {
	parts []Part
	runs  []string
}

// Remnants lists the runs and parts.
func (d Dir) Remnants() (r Remnants) {
	files, _ := d.runFiles() // mostly there is no directory
	for _, file := range files {
		r.runs = append(r.runs, filepath.Join(d.path, file.name))
	}
	if files != nil {
		r.parts, _ = d.allParts()
	}
	return r
}

// Disown makes the parts those of another launch. Several processes may do so at once.
func (r Remnants) Disown() {
	for _, p := range r.parts {
		disowned := p
		disowned.stem = filepath.Join(filepath.Dir(p.stem), strings.Replace(filepath.Base(p.stem), p.launch, "earlier", 1))
		_, _ = os.Rename(p.doneTicket(), disowned.doneTicket()), os.Rename(p.Path(), disowned.Path()) // what is lost is awaited again
	}
}

// Forget is Disown that also lets later nodes bring other terms.
func (r Remnants) Forget() {
	r.Disown()
	for _, path := range r.runs {
		_ = remove(path) // without its parts it only misleads the status
	}
}
