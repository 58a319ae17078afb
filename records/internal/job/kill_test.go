package job_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/job"
)

// stepping is the real disk, with a call of step before each change.
type stepping struct {
	disk.Real
	step func()
}

func (s stepping) Open(path string, flag int, perm fs.FileMode) (disk.File, error) {
	file, err := s.Real.Open(path, flag, perm)
	return steppingFile{file, s.step}, err
}

func (s stepping) RenameNew(from, to string) error { s.step(); return s.Real.RenameNew(from, to) }

type steppingFile struct {
	disk.File
	step func()
}

func (f steppingFile) WriteAt(p []byte, at int64) (int, error) {
	f.step()
	return f.File.WriteAt(p, at)
}
func (f steppingFile) Truncate(size int64) error { f.step(); return f.File.Truncate(size) }
func (f steppingFile) Sync() error               { return nil } // a kill loses nothing

// TestMain lets the test binary be one process of a job, which is killed before its n-th change.
func TestMain(m *testing.M) {
	if len(os.Args) != 6 || os.Args[1] != "victim" {
		os.Exit(m.Run())
	}
	dir, packaging, task := os.Args[2], packagings[os.Args[3]], os.Args[4]
	last, _ := strconv.ParseInt(os.Args[5], 10, 64)
	var steps atomic.Int64
	job.BeforeChange = func() {
		if steps.Add(1) > last {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	disk.Divert(dir, stepping{step: job.BeforeChange})
	j := jobIn(dir, packaging)
	node, err := strconv.Atoi(task)
	if err == nil {
		_, err = j.Put(context.Background(), node, inputFrom(bytes.NewReader(dataOf('b', node))))
	} else {
		err = j.Abort(context.Background())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A scene is one job as the disk has it and as two hosts see it. The victim runs on the host there.
type scene struct {
	disk, here, there records.Job
	victim            func(task string)
}

// atEachStep runs a scenario for each step of its victim, until one survives.
func atEachStep(t *testing.T, names []string, scenario func(*testing.T, scene)) {
	t.Parallel()
	root, hosts := twoHosts(t)
	for _, name := range names {
		step := 0
		for survived := false; !survived; step++ {
			folder := fmt.Sprint(name, step)
			must(t, os.Mkdir(filepath.Join(root, folder), 0o777))
			on := func(host string) records.Job { return jobIn(filepath.Join(host, folder), packagings[name]) }
			scenario(t, scene{on(root), on(hosts[0]), on(hosts[1]), func(task string) {
				t.Logf("%s: %s is killed at step %d", name, task, step)
				command := exec.Command(os.Args[0], "victim", filepath.Join(hosts[1], folder), name, task, strconv.Itoa(step))
				command.Env = append(command.Environ(), "GORACE=atexit_sleep_ms=0")
				output, err := command.CombinedOutput()
				if survived = err == nil; !survived && !strings.Contains(err.Error(), "killed") {
					t.Fatalf("%v: %s", err, output)
				}
			}})
			mustBeTidy(t, on(root))
		}
		if step < 3 {
			t.Errorf("there were only %d steps", step)
		}
	}
}

func TestTheFirstProcessIsKilled(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, s scene) {
		s.victim("0")
		put(t, s.here, 'b', 1, 0)
		put(t, s.there, 'b', 2)
		mustHold(t, s.disk, "b")
	})
}

func TestTheProcessThatAppendsIsKilled(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, s scene) {
		must(t, putAlone(t, s.there, 'a'))
		put(t, s.here, 'b', 0, 1)
		s.victim("2")
		if seen := seedsIn(t, s.disk.Path); seen != "a" && seen != "ab" {
			t.Fatalf("a reader found the records %q", seen)
		}
		if err := s.here.Finish(t.Context()); err != nil {
			mustFail(t, err, "awaits 1 of 3 nodes: 2")
		}
		put(t, s.here, 'b', 2)
		must(t, putAlone(t, s.there, 'c'))
		mustHold(t, s.disk, "abc")
	})
}

// After each kill the job is ended in one of the three ways, so each stage meets several.
func TestTheProcessThatMovesVolumesIsKilled(t *testing.T) {
	for way := range 3 {
		t.Run(strconv.Itoa(way), func(t *testing.T) {
			atEachStep(t, []string{"multifile"}, func(t *testing.T, s scene) {
				put(t, s.here, 'b', 2, 1)
				s.victim("0")
				want := "b"
				switch {
				case way == 0:
					put(t, s.here, 'b', 1, 0, 2)
				case way == 1 && s.here.Finish(t.Context()) != nil:
					mustAwait(t, s.here, "awaits 1 of 3 nodes: 0")
					put(t, s.there, 'b', 0)
				case way == 2 && s.here.Abort(t.Context()) == nil:
					want = "c"
					must(t, putAlone(t, s.disk, 'c'))
				}
				mustHold(t, s.disk, want)
			})
		})
	}
}

func TestAnAbortUndoesAKilledSeal(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, s scene) {
		must(t, putAlone(t, s.disk, 'a'))
		before, _ := os.ReadFile(s.disk.Path)
		put(t, s.here, 'b', 0, 1)
		s.victim("2")
		if err := s.here.Abort(t.Context()); err != nil {
			mustFail(t, err, "sealed already")
			mustHold(t, s.disk, "ab")
		} else if after, _ := os.ReadFile(s.disk.Path); !bytes.Equal(before, after) {
			t.Fatalf("the file had %d bytes, and has %d", len(before), len(after))
		}
	})
}

// An abort comes at each step of a seal that goes on afterwards, as when its process is slow or frozen.
func TestNoRecordComesAfterAnAbortHasSucceeded(t *testing.T) {
	t.Parallel()
	for at, reached := 0, true; reached; at++ {
		dir := t.TempDir()
		j := jobIn(dir, records.Packaging{})
		put(t, j, 'a', 0, 1)
		steps, want := 0, "a"
		undo := disk.Divert(dir, stepping{step: func() {
			if steps++; steps == at+1 && j.Abort(t.Context()) == nil {
				want = ""
			}
		}})
		if err := putOne(t, j, 'a', 2); (err == nil) != (want == "a") {
			t.Errorf("step %d: the records should be %q, but the node gave %v", at, want, err)
		}
		undo()
		mustHold(t, j, want)
		reached = steps > at
	}
}

func TestTheAbortIsKilled(t *testing.T) {
	atEachStep(t, []string{"single"}, func(t *testing.T, s scene) {
		put(t, s.here, 'a', 0, 1)
		s.victim("abort")
		if err := s.here.Abort(t.Context()); err != nil {
			mustFail(t, err, "there is no such job")
		}
		put(t, s.there, 'b', 2)
		put(t, s.here, 'b', 0, 1)
		mustHold(t, s.disk, "b")
	})
}
