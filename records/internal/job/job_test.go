package job_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func newJob(t *testing.T) records.Job {
	t.Parallel()
	return jobIn(t.TempDir(), records.Packaging{})
}

func mustAwait(t *testing.T, j records.Job, want string) {
	t.Helper()
	status, err := records.PendingJob(j.Path)
	must(t, err)
	if status == nil || !strings.Contains(status.String(), want) {
		t.Fatalf("expected a job with %q, found %v", want, status)
	}
}

func TestARunThatIsRepeatedAddsNothing(t *testing.T) {
	j := newJob(t)
	for i, node := range []int{0, 0, 0, 1, 1, 0} {
		sealed, err := j.Put(t.Context(), node, partOf('a', node))
		if err != nil || sealed != (i >= 3) {
			t.Fatalf("run %d: sealed is %t: %v", i, sealed, err)
		}
	}
	must(t, j.Finish(t.Context()))
	mustFail(t, put(t, j, 'b', 1), "sealed before, as record 0000, with other data")
	mustFail(t, j.Abort(t.Context()), "sealed already")
	mustEqualSerial(t, j, "a")

	// Another name is another record, even with the same data.
	next := j
	next.Name = "next"
	must(t, errors.Join(put(t, next, 'a', 1), put(t, j, 'a', 0), put(t, next, 'a', 0)))
	mustEqualSerial(t, j, "aa")
}

func TestReceiptsBesideTheFile(t *testing.T) {
	j := newJob(t)
	// A file system without extended attributes has this file, and then it is used.
	must(t, os.WriteFile(filepath.Join(filepath.Dir(j.Path), ".f.jobs"), nil, 0o666))
	must(t, errors.Join(put(t, j, 'a', 0), put(t, j, 'a', 1), put(t, j, 'a', 1)))
	mustEqualSerial(t, j, "a")
	must(t, os.Remove(j.Path))
	must(t, errors.Join(put(t, j, 'b', 0), put(t, j, 'b', 1)))
	mustEqualSerial(t, j, "b")
}

func TestOtherDataBlocksTheSeal(t *testing.T) {
	j := newJob(t)
	must(t, put(t, j, 'a', 0))
	mustFail(t, put(t, j, 'b', 0), "written before with other data")
	// A third run that fails or hangs does not make that forgotten.
	_, err := j.Put(t.Context(), 0, inputFrom(strings.NewReader("short")))
	mustFail(t, err, "found only 5")
	mustFail(t, put(t, j, 'b', 1), "cannot be sealed")
	resume := stall(t, j)
	mustFail(t, j.Finish(t.Context()), "run again with other data: 0")
	mustFail(t, resume(), "written before with other data")
	mustHold(t, j, "")
	must(t, j.Abort(t.Context()))
	must(t, errors.Join(put(t, j, 'b', 0), put(t, j, 'b', 1)))
	mustHold(t, j, "b")
}

func TestProcessesMustAgree(t *testing.T) {
	j := newJob(t)
	must(t, put(t, j, 'a', 0))
	for phrase, change := range map[string]func(*records.Job, *records.Input){
		"the grid":         func(_ *records.Job, in *records.Input) { in.View.Grid = lattice.Extents{1, 1, 1, 2} },
		"the layout":       func(_ *records.Job, in *records.Input) { in.View.Layout, in.View.NodeOrder = "milc", lattice.TFastest },
		"order of nodes":   func(_ *records.Job, in *records.Input) { in.View.NodeOrder = lattice.ZFastest },
		"the record:":      func(_ *records.Job, in *records.Input) { in.Description.Shape = []int{36} },
		"the record's XML": func(_ *records.Job, in *records.Input) { in.XML = []byte("<a/>") },
		"ILDG":             func(j *records.Job, _ *records.Input) { j.ILDG = true },
		"the extents":      func(j *records.Job, _ *records.Input) { j.Extents = lattice.Extents{4, 2, 4, 2} },
		"another writer":   func(j *records.Job, _ *records.Input) { j.Name = "other" },
		"no node 1":        func(_ *records.Job, in *records.Input) { in.View.Grid = nil },
		"found only 5":     func(_ *records.Job, in *records.Input) { in.Reader = strings.NewReader("short") },
		"found more":       func(_ *records.Job, in *records.Input) { in.Reader = wholeOf('b').Reader },
	} {
		other, in := j, partOf('a', 1)
		change(&other, &in)
		_, err := other.Put(t.Context(), 1, in)
		mustFail(t, err, phrase)
		mustAwait(t, j, `job "run" awaits 1 of 2 nodes: 1`)
	}
	must(t, put(t, j, 'a', 1))
	mustEqualSerial(t, j, "a")
}

func TestAFailedBeginningLeavesNothing(t *testing.T) {
	j := newJob(t)
	_, err := j.Put(t.Context(), 2, partOf('a', 0))
	mustFail(t, err, "there is no node 2")
	j.Create = false
	mustFail(t, put(t, j, 'a', 0), "add --create")
	mustFail(t, j.Finish(t.Context()), "there is no such job")
	if files := filesIn(t, filepath.Dir(j.Path)); len(files) > 0 {
		t.Errorf("it left %q", files)
	}
}

func TestTheRecordIsReadBack(t *testing.T) {
	for _, noVerify := range []bool{false, true} {
		j := jobIn(t.TempDir(), records.Packaging{})
		j.NoVerify = noVerify
		must(t, put(t, j, 'a', 0))
		// Another host sends a stale page over node 0's first site.
		data, err := os.ReadFile(j.Path)
		must(t, err)
		clear(data[bytes.Index(data, []byte("scidac-binary-data"))+128:][:100])
		must(t, os.WriteFile(j.Path, data, 0))
		if err = put(t, j, 'a', 1); noVerify {
			must(t, err)
			continue
		}
		mustFail(t, err, "did not read back as they were written: 0;")
		mustHold(t, j, "")
		mustAwait(t, j, "awaits 1 of 2 nodes: 0")
		must(t, put(t, j, 'a', 0))
		mustEqualSerial(t, j, "a")
	}
}

// stall starts a process that has claimed node 0 and waits for the rest of its input. resume sends that.
func stall(t *testing.T, j records.Job) (resume func() error) {
	r, w := io.Pipe()
	result := make(chan error, 1)
	go func() {
		_, err := j.Put(t.Context(), 0, inputFrom(r))
		r.Close()
		result <- err
	}()
	data := dataOf('b', 0)
	_, err := w.Write(data[:100])
	must(t, err)
	return func() error {
		_, _ = w.Write(data[100:]) // the process may end before it has read all
		w.Close()
		return <-result
	}
}

func TestASlowProcessCannotHarmALaterRecord(t *testing.T) {
	j := newJob(t)
	resume := stall(t, j)
	must(t, j.Abort(t.Context()))
	must(t, appendAlone(t, j, 'c'))
	mustFail(t, resume(), "node 0 was not stored")
	mustEqualSerial(t, j, "c")

	resume = stall(t, j)
	must(t, errors.Join(put(t, j, 'a', 0), put(t, j, 'a', 1)))
	mustFail(t, resume(), "node 0 was not stored")
	mustEqualSerial(t, j, "ca")
}

func TestASecondRunHoldsTheSealBack(t *testing.T) {
	j := newJob(t)
	must(t, put(t, j, 'a', 0))
	resume := stall(t, j)
	must(t, put(t, j, 'b', 1))
	mustFail(t, resume(), "written before with other data")
	mustHold(t, j, "")
	must(t, j.Abort(t.Context()))

	must(t, put(t, j, 'b', 0))
	_, err := j.Put(t.Context(), 0, inputFrom(strings.NewReader("short")))
	mustFail(t, err, "found only 5")
	mustAwait(t, j, "awaits 1 of 2 nodes: 1")
	resume = stall(t, j)
	must(t, put(t, j, 'b', 1))
	mustHold(t, j, "")
	must(t, j.Finish(t.Context()))
	must(t, resume())
	mustEqualSerial(t, j, "b")
}

func TestASecondRunThatFailsSealsWhatItHeldBack(t *testing.T) {
	j := newJob(t)
	must(t, put(t, j, 'a', 0))
	r, w := io.Pipe()
	result := make(chan error)
	go func() {
		_, err := j.Put(t.Context(), 0, inputFrom(r))
		result <- err
	}()
	_, err := w.Write([]byte("short"))
	must(t, err)
	last, warning := j, ""
	last.Warn = func(text string) { warning = text }
	if sealed, err := last.Put(t.Context(), 1, partOf('a', 1)); sealed || err != nil || !strings.Contains(warning, "second run of these: 0") {
		t.Errorf("sealed is %t, with the warning %q: %v", sealed, warning, err)
	}
	w.Close()
	mustFail(t, <-result, "found only 5")
	mustEqualSerial(t, j, "a")
}

func TestAJobWhoseFileWasRemovedBeginsAgain(t *testing.T) {
	j := newJob(t)
	must(t, put(t, j, 'a', 0))
	must(t, os.Remove(j.Path))
	var warnings []string
	j.Warn = func(warning string) { warnings = append(warnings, warning) }
	must(t, put(t, j, 'b', 1))
	mustAwait(t, j, "awaits 1 of 2 nodes: 0")
	must(t, put(t, j, 'b', 0))
	mustEqualSerial(t, j, "b")
	if len(warnings) != 1 {
		t.Errorf("expected one warning, found %q", warnings)
	}
}

func TestAllAtOnce(t *testing.T) {
	t.Parallel()
	for _, packaging := range packagings {
		for range 10 {
			j := jobIn(t.TempDir(), packaging)
			var all sync.WaitGroup
			for node := range nodes {
				all.Go(func() {
					for range 2 { // the second run meets the other's seal
						if err := put(t, j, 'a', node); err != nil {
							t.Error(err)
						}
					}
				})
			}
			all.Wait()
			mustEqualSerial(t, j, "a")
		}
	}
}

func TestNamesAreOnlyText(t *testing.T) {
	j := newJob(t)
	dir := filepath.Dir(j.Path)
	j.Path = filepath.Join(dir, strings.Repeat("n", 255))
	for i, name := range []string{"../../up", ".", "a b/\n\x1b[2J\xff", strings.Repeat("x", 200)} {
		j.Name = name
		must(t, put(t, j, 'a', 0))
		status, err := records.PendingJob(j.Path)
		must(t, err)
		if status.Name != name || strings.ContainsAny(status.String(), "\n\x1b") {
			t.Errorf("the job %q shows as %s", name, status)
		}
		must(t, put(t, j, 'a', 1))
		mustHold(t, j, strings.Repeat("a", i+1))
	}
	j.Name = strings.Repeat("x", 300)
	mustFail(t, put(t, j, 'a', 0), "expected a short name")
	if files := filesIn(t, dir); len(files) != 1 {
		t.Errorf("expected one file, found %d", len(files))
	}
}
