package job_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/internal/board"
	"github.com/qiofs/qiofs/records/internal/disk/disktest"
)

// TestMain lets the test binary be one process of a job, which is killed before its n-th call to the disk or the board.
func TestMain(m *testing.M) {
	if len(os.Args) != 6 || os.Args[1] != "victim" {
		os.Exit(m.Run())
	}
	dir, packaging, task := os.Args[2], packagings[os.Args[3]], os.Args[4]
	last, _ := strconv.ParseInt(os.Args[5], 10, 64)
	var steps atomic.Int64
	step := func() {
		if steps.Add(1) > last {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	simulated, _ := disktest.Divert(dir)
	simulated.BeforeCall, board.BeforeChange = step, step
	j := jobIn(dir, packaging)
	node, err := strconv.Atoi(task)
	if err == nil {
		_, err = j.Put(context.Background(), node, partOf('b', node))
	} else {
		err = j.Abort(context.Background())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// atEachStep runs a scenario for each step of its victim, until one survives.
func atEachStep(t *testing.T, names []string, scenario func(t *testing.T, j records.Job, victim func(task string))) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			step := 0
			for survived := false; !survived; step++ {
				dir := t.TempDir()
				scenario(t, jobIn(dir, packagings[name]), func(task string) {
					t.Logf("%s is killed at step %d", task, step)
					command := exec.Command(os.Args[0], "victim", dir, name, task, strconv.Itoa(step))
					command.Env = append(command.Environ(), "GORACE=atexit_sleep_ms=0")
					output, err := command.CombinedOutput()
					if survived = err == nil; !survived && !strings.Contains(err.Error(), "killed") {
						t.Fatalf("%v: %s", err, output)
					}
				})
			}
			if step < 10 {
				t.Errorf("there were only %d steps", step)
			}
		})
	}
}

// mustEqualSerial compares a job's directory with one that a single process wrote.
func mustEqualSerial(t *testing.T, j records.Job, seeds string) {
	t.Helper()
	dir := t.TempDir()
	var inputs []records.Input
	for _, seed := range []byte(seeds) {
		inputs = append(inputs, wholeOf(seed))
	}
	must(t, records.Put(t.Context(), dir+"/f", j.PutOptions, inputs...))
	if found := filesIn(t, strings.TrimSuffix(j.Path, "f")); !maps.Equal(found, filesIn(t, dir)) {
		t.Fatalf("it differs from a serial write of %q, and has %d files", seeds, len(found))
	}
}

func TestTheFirstProcessIsKilled(t *testing.T) {
	atEachStep(t, []string{"single", "multifile"}, func(t *testing.T, j records.Job, victim func(string)) {
		victim("0")
		must(t, put(t, j, 'b', 1))
		must(t, put(t, j, 'b', 0))
		mustEqualSerial(t, j, "b")
	})
}

// begun returns with one record in the file, and node 0 of a second.
func begun(t *testing.T, j records.Job) {
	t.Helper()
	must(t, records.Put(t.Context(), j.Path, j.PutOptions, wholeOf('a')))
	must(t, put(t, j, 'b', 0))
}

func TestTheSealingProcessIsKilled(t *testing.T) {
	atEachStep(t, []string{"single", "multifile"}, func(t *testing.T, j records.Job, victim func(string)) {
		begun(t, j)
		victim("1")
		seen := seedsIn(t, j.Path)
		if seen != "a" && seen != "ab" {
			t.Fatalf("a reader found the records %q", seen)
		}
		want := "ab"
		if err := appendAlone(t, j, 'c'); err == nil && seen == "ab" {
			want = "abc"
		} else if !errors.Is(err, records.ErrLocked) {
			t.Fatalf("expected another writer to be refused, found %v", err)
		}
		must(t, put(t, j, 'b', 1))
		mustEqualSerial(t, j, want)
	})
}

func TestAJobIsEndedAfterAKill(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, j records.Job, victim func(string)) {
		begun(t, j)
		victim("1")
		if err := j.Finish(t.Context()); err == nil {
			mustEqualSerial(t, j, "ab")
			return
		} else if !strings.Contains(err.Error(), "awaits 1 of 2 nodes: 1") {
			t.Fatal(err)
		}
		must(t, j.Abort(t.Context()))
		mustEqualSerial(t, j, "a")
	})
}

func TestASecondRunIsKilled(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, j records.Job, victim func(string)) {
		begun(t, j)
		victim("0")
		warned := false
		j.Warn = func(string) { warned = true }
		sealed, err := j.Put(t.Context(), 1, partOf('b', 1))
		if err != nil || sealed == warned {
			t.Fatalf("expected a seal or a warning, but sealed is %t: %v", sealed, err)
		}
		must(t, put(t, j, 'b', 0))
		mustEqualSerial(t, j, "ab")
	})
}

func TestTheAbortIsKilled(t *testing.T) {
	atEachStep(t, []string{"single", "multifile"}, func(t *testing.T, j records.Job, victim func(string)) {
		begun(t, j)
		victim("abort")
		mustHold(t, j, "a")
		if err := j.Abort(t.Context()); err != nil {
			mustFail(t, err, "there is no such job")
		}
		must(t, appendAlone(t, j, 'c'))
		mustEqualSerial(t, j, "ac")
	})
}
