package job_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/qiofs/qiofs/codec/dtype"
	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

func inEachPackaging(t *testing.T, test func(*testing.T, records.Job)) {
	for name, p := range packagings {
		t.Run(name, func(t *testing.T) { test(t, jobIn(t.TempDir(), p)) })
	}
}

func TestOnlyPartsOfOneLaunchAreSealedTogether(t *testing.T) {
	t.Setenv("SLURM_ARRAY_JOB_ID", "")
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		var notes string
		j.Warn = func(note string) { notes += note }
		t.Setenv("SLURM_JOB_ID", "100")
		put(t, j, 'a', 2)
		t.Setenv("SLURM_JOB_ID", "101")
		put(t, j, 'b', 0, 1)
		mustFail(t, j.Finish(t.Context()), "parts from another launch")
		if !strings.Contains(notes, "parts from another launch: 2") {
			t.Errorf("the notes were %q", notes)
		}
		put(t, j, 'b', 2)

		j.Name = "second"
		put(t, j, 'c', 0, 2)
		t.Setenv("SLURM_JOB_ID", "102")
		put(t, j, 'c', 1)
		mustHold(t, j, "b")
		j.MixLaunches = true
		must(t, j.Finish(t.Context()))
		mustHold(t, j, "bc")
		mustBeTidy(t, j)
	})
}

func TestAFinishedScriptChangesNothingInACopy(t *testing.T) {
	t.Parallel()
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		script := func() {
			for _, seed := range []byte("abc") {
				j.Name = string(seed)
				put(t, j, seed, 1, 0, 2)
			}
		}
		script()
		dir := filepath.Join(t.TempDir(), "copy")
		must(t, os.CopyFS(dir, os.DirFS(filepath.Dir(j.Path))))
		j.Path = filepath.Join(dir, "f")
		script()
		mustFail(t, putOne(t, j, 'a', 1), "as record 0002, with other data for node 1")
		mustFail(t, j.Abort(t.Context()), "sealed already")
		mustHold(t, j, "abc")
		mustBeTidy(t, j)
	})
}

func partsOf(t *testing.T, j records.Job, node int) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(j.Path), ".f.parts/*/parts/*", fmt.Sprint(node, ".*.data")))
	must(t, err)
	return paths
}

func TestAPartThatChangedIsAwaitedAgain(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(path string) error{
		"stale page": func(path string) error { return os.WriteFile(path, dataOf('b', 1), 0o666) },
		"NaNs":       func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte{0xFF}, nodeSize), 0o666) },
		"cut":        func(path string) error { return os.Truncate(path, 4096) },
		"lost":       os.Remove,
	} {
		j := jobIn(t.TempDir(), records.Packaging{})
		put(t, j, 'a', 0, 1)
		must(t, spoil(partsOf(t, j, 1)[0]))
		if err := putOne(t, j, 'a', 2); !errors.Is(err, records.ErrDamaged) {
			t.Fatalf("%s: found %v", name, err)
		}
		mustHold(t, j, "")
		mustAwait(t, j, "awaits 1 of 3 nodes: 1")
		put(t, j, 'a', 1)
		mustHold(t, j, "a")
	}
}

// stalled starts a node, and returns once it has read the first bytes. resume gives it the rest.
func stalled(t *testing.T, j records.Job, seed byte, node, first int) (resume func() error) {
	t.Helper()
	reader, writer := io.Pipe()
	var running errgroup.Group
	running.Go(func() error {
		defer reader.Close()
		_, err := j.Put(t.Context(), node, inputFrom(reader))
		return err
	})
	_, err := writer.Write(dataOf(seed, node)[:first])
	must(t, err)
	return func() error {
		_, _ = writer.Write(dataOf(seed, node)[first:]) // the node's own error says more
		writer.Close()
		return running.Wait()
	}
}

func TestAFrozenProcessCannotReachARecord(t *testing.T) {
	t.Parallel()
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		aborted := stalled(t, j, 'a', 0, 100)
		must(t, j.Abort(t.Context()))
		overtaken := stalled(t, j, 'a', 1, 100)
		put(t, j, 'b', 1)
		mustFail(t, aborted(), "node 0")
		put(t, j, 'b', 0, 2)
		mustFail(t, overtaken(), "node 1")
		mustHold(t, j, "b")
		mustBeTidy(t, j)
	})
}

func TestASilentPipeWithdrawsItsEarlierPart(t *testing.T) {
	t.Parallel()
	j := jobIn(t.TempDir(), records.Packaging{})
	put(t, j, 'a', 0, 1)
	first, second := stalled(t, j, 'b', 0, 1), stalled(t, j, 'b', 1, 1)
	put(t, j, 'b', 2)
	mustAwait(t, j, "awaits 2 of 3 nodes: 0,1")
	must(t, errors.Join(first(), second()))
	mustHold(t, j, "b")
}

func TestProcessesMustAgree(t *testing.T) {
	t.Parallel()
	j := jobIn(t.TempDir(), records.Packaging{})
	put(t, j, 'a', 0)
	other := inputFrom(bytes.NewReader(dataOf('a', 1)))
	other.XML = []byte("<other/>")
	_, err := j.Put(t.Context(), 1, other)
	mustFail(t, err, "disagree on the record's XML")
	mustFail(t, putOne(t, j, 'a', 3), "there is no node 3")
	_, err = j.Put(t.Context(), 1, inputFrom(bytes.NewReader(bytes.Repeat([]byte{0xFF}, nodeSize))))
	mustFail(t, err, "not finite")
	if err := putAlone(t, j, 'c'); !errors.Is(err, records.ErrLocked) || partsOf(t, j, 1) != nil {
		t.Fatalf("another writer gave %v, and node 1 left %v", err, partsOf(t, j, 1))
	}
	put(t, j, 'a', 1, 2)
	mustHold(t, j, "a")
}

func TestAnOverwrittenFileStaysUntilTheSeal(t *testing.T) {
	t.Parallel()
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		must(t, putAlone(t, j, 'a'))
		j.Overwrite = true
		put(t, j, 'b', 0, 1)
		mustHold(t, j, "a")
		put(t, j, 'b', 2, 0)
		mustHold(t, j, "b")
	})
}

// Many nodes end together, and are in several directories.
func TestManyNodesAtOnceSealOnce(t *testing.T) {
	t.Parallel()
	const many = 130
	for _, p := range []records.Packaging{{}, {Volumes: records.Partfile, Grid: lattice.Extents{1, many}}} {
		j := records.Job{Path: filepath.Join(t.TempDir(), "f"), Name: "many", PutOptions: records.PutOptions{Create: true, Extents: lattice.Extents{1, many}, Packaging: p}}
		var running errgroup.Group
		var sealed atomic.Bool
		running.SetLimit(16)
		want := make([]uint8, many)
		for node := range many {
			want[node] = uint8(node)
			running.Go(func() error {
				saw, err := j.Put(t.Context(), node, records.Input{
					Reader: bytes.NewReader(want[node:][:1]), Description: records.Description{Element: dtype.Uint8}, View: records.View{Grid: lattice.Extents{1, many}},
				})
				sealed.CompareAndSwap(false, saw)
				return err
			})
		}
		must(t, running.Wait())
		file, err := records.Open(j.Path, records.Options{})
		must(t, err)
		defer file.Close()
		if !sealed.Load() || file.NumRecords() != 1 {
			t.Fatalf("sealed is %t, with %d records", sealed.Load(), file.NumRecords())
		}
		if got, err := records.Read[uint8](file.Record(0), records.View{}); err != nil || !slices.Equal(got, want) {
			t.Errorf("found %v, %v", got, err)
		}
		mustBeTidy(t, j)
	}
}

func TestDeletingTheFileForgetsItsJob(t *testing.T) {
	t.Parallel()
	j := jobIn(t.TempDir(), records.Packaging{})
	put(t, j, 'a', 2)
	must(t, os.Remove(j.Path))
	put(t, j, 'b', 0, 1)
	mustAwait(t, j, "awaits 1 of 3 nodes: 2")
	put(t, j, 'b', 2)
	mustHold(t, j, "b")
}

func TestMovingTheFileLosesNoPart(t *testing.T) {
	t.Parallel()
	j, notes := jobIn(t.TempDir(), records.Packaging{}), ""
	j.Warn = func(note string) { notes += note }
	put(t, j, 'a', 2)
	must(t, os.Rename(j.Path, j.Path+".moved"))
	if put(t, j, 'a', 0, 1); !strings.Contains(notes, "not sealed yet") {
		t.Errorf("the notes were %q", notes)
	}
	j.MixLaunches = true
	must(t, j.Finish(t.Context()))
	mustHold(t, j, "a")
}

func TestNewDataIsNotSealedWithThatOfAFailedSeal(t *testing.T) {
	t.Parallel()
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		put(t, j, 'a', 0, 1)
		blocked := stalled(t, j, 'a', 2, 100)
		must(t, os.RemoveAll(j.Path))
		must(t, os.Mkdir(j.Path, 0o777))
		mustFail(t, blocked(), "keeps its parts")
		must(t, os.Remove(j.Path))
		j.Create, j.Append = false, true
		put(t, j, 'b', 0, 1, 2)
		mustHold(t, j, "b")
	})
}

func TestANodeThatIsOvertakenByItsOwnDataSucceeds(t *testing.T) {
	t.Parallel()
	inEachPackaging(t, func(t *testing.T, j records.Job) {
		slow := stalled(t, j, 'a', 1, 100)
		put(t, j, 'a', 0, 1, 2)
		must(t, slow())
		mustHold(t, j, "a")
	})
}

func TestAReplacedRecordKeepsItsJob(t *testing.T) {
	t.Parallel()
	j := jobIn(t.TempDir(), records.Packaging{})
	j.Name = strings.Repeat("é", 40)
	put(t, j, 'a', 0, 1, 2)
	must(t, records.PutInstead(t.Context(), j.Path, 0, records.PutOptions{}, inputFrom(bytes.NewReader(wholeOf('b')))))
	mustFail(t, putOne(t, j, 'a', 0), "sealed before")
	j.Name += "2"
	put(t, j, 'c', 0, 1, 2)
	mustHold(t, j, "bc")
}

func TestThePartsOfAPrivateFileArePrivate(t *testing.T) {
	t.Parallel()
	j := jobIn(t.TempDir(), records.Packaging{})
	must(t, errors.Join(putAlone(t, j, 'a'), os.Chmod(j.Path, 0o600)))
	put(t, j, 'b', 0)
	if info, err := os.Stat(filepath.Join(partsOf(t, j, 0)[0], "../../..")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the job's directory is %v, %v", info.Mode(), err)
	}
}

func TestJobsOfRelease2(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	j := jobIn(dir, records.Packaging{})
	must(t, errors.Join(putAlone(t, j, 'a'), putAlone(t, j, 'b')))
	file, err := records.Open(j.Path, records.Options{})
	must(t, err)
	defer file.Close()
	all, _ := os.ReadFile(j.Path)
	sum, err := scidac.ParseChecksum(regexp.MustCompile(`(?s)<scidacChecksum>.*?</scidacChecksum>`).Find(all))
	must(t, err)
	receipt := fmt.Appendf(nil, `[{"job":"%.8x","date":%q,"sum":{"A":%d,"B":%d}}]`, sha256.Sum256([]byte(j.Name)), file.Record(0).Date, sum.A, sum.B)
	must(t, os.WriteFile(filepath.Join(dir, ".f.jobs"), receipt, 0o666))
	put(t, j, 'a', 0, 1, 2)
	mustHold(t, j, "ab")

	j.Name = "open"
	must(t, os.MkdirAll(filepath.Join(dir, ".f.lock", "job-open"), 0o777))
	mustFail(t, putOne(t, j, 'c', 0), "removing the directory")
	mustFail(t, j.Abort(t.Context()), "removing the directory")
}
