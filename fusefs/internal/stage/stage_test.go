package stage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, a *Area, path, text string) *File {
	t.Helper()
	f, err := a.Create(path)
	must(t, err)
	_, err = f.WriteAt([]byte(text), 0)
	must(t, err)
	return f
}

func contents(t *testing.T, f *File) string {
	t.Helper()
	data, err := io.ReadAll(io.NewSectionReader(f, 0, 1<<20))
	must(t, err)
	return string(data)
}

func mustBeGone(t *testing.T, a *Area) {
	t.Helper()
	if _, err := os.Lstat(a.top); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("expected %s to be gone, found %v", a.top, err)
	}
}

func TestAFileReadsLikeASlice(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 2)), NewArea(filepath.Join(t.TempDir(), "f"))
	for range 30 {
		want, written, f := []byte{}, []bool{}, create(t, a, "payload", "")
		resize := func(size int) {
			want, written = append(want, make([]byte, size)...)[:size], append(written, make([]bool, size)...)[:size]
		}
		for step := range 20 {
			if at, piece := random.IntN(50), bytes.Repeat([]byte{'A' + byte(step)}, 1+random.IntN(20)); random.IntN(6) == 0 {
				must(t, f.Truncate(int64(at)))
				resize(at)
			} else {
				_, err := f.WriteAt(piece, int64(at))
				must(t, err)
				resize(max(len(want), at+len(piece)))
				copy(want[at:], piece)
				copy(written[at:], slices.Repeat([]bool{true}, len(piece)))
			}
			from, to := f.FirstGap()
			gap := slices.Index(written, false)
			if got := contents(t, f); got != string(want) || (from == to) != (gap < 0) || gap >= 0 && (int(from) != gap || slices.Contains(written[from:to], true)) {
				t.Fatalf("expected %q with a gap at %d, found %q with one from %d to %d", want, gap, got, from, to)
			}
		}
		f.Remove()
	}
	mustBeGone(t, a)
}

func TestAHeldFileOutlivesItsName(t *testing.T) {
	a := NewArea(filepath.Join(t.TempDir(), "f"))
	f := create(t, a, "records/x/tmp", "bytes")
	must(t, f.Move("records/y/payload"))
	if names, _ := filepath.Glob(a.own + "/records/*/*"); len(names) != 1 || !strings.HasSuffix(names[0], "/y/payload") {
		t.Errorf("expected only y/payload, found %v", names)
	}
	release, err := f.Hold()
	must(t, err)
	f.Remove()
	mustBeGone(t, a)
	if got := contents(t, f); got != "bytes" {
		t.Errorf("found %q", got)
	}
	release()
	if _, err := f.Hold(); !errors.Is(err, ErrRemoved) {
		t.Errorf("expected ErrRemoved, found %v", err)
	}
}

func TestLeftoversAreNamedButNotWhatNFSHides(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	first := NewArea(path)
	left := create(t, first, "note", "x")
	must(t, os.WriteFile(filepath.Join(first.own, ".nfs000123"), nil, 0o600))
	first.Close()
	if got := NewArea(path).Leftovers(); !slices.Equal(got, []string{left.path}) {
		t.Errorf("expected only %s, found %v", left.path, got)
	}
	left.Remove()
	must(t, os.Remove(filepath.Join(first.own, ".nfs000123")))
	first.Close()
	mustBeGone(t, first)
}

func TestLongNamesHaveTheirOwnDirectories(t *testing.T) {
	stem := filepath.Join(t.TempDir(), strings.Repeat("é", 127))
	a, b := NewArea(stem+"a"), NewArea(stem+"b")
	if create(t, a, "x", "1"); a.top == b.top {
		t.Error("two files share a staging directory")
	}
}

func TestALinkIsNoStagingDirectory(t *testing.T) {
	path, elsewhere := filepath.Join(t.TempDir(), "f"), t.TempDir()
	must(t, os.Symlink(elsewhere, DirOf(path)))
	if _, err := NewArea(path).Create("x"); !errors.Is(err, syscall.EACCES) {
		t.Errorf("expected EACCES, found %v", err)
	}
	if entries, _ := os.ReadDir(elsewhere); len(entries) > 0 {
		t.Errorf("it made %v behind the link", entries)
	}
}

func TestAFileThatAnotherProgramCutIsNotRead(t *testing.T) {
	f := create(t, NewArea(filepath.Join(t.TempDir(), "f")), "x", "bytes")
	must(t, os.Truncate(f.path, 2))
	_, readErr := f.ReadAt(make([]byte, 5), 0)
	lendErr := f.Lend(nil)
	for _, err := range []error{readErr, lendErr} {
		if err == nil || !strings.Contains(err.Error(), "another program") {
			t.Errorf("found %v", err)
		}
	}
}

func TestAReadSeesWhatIsWrittenBehind(t *testing.T) {
	f := create(t, NewArea(filepath.Join(t.TempDir(), "f")), "x", strings.Repeat("a", minRun))
	piece, done := bytes.Repeat([]byte{'b'}, minBehind), make(chan error, 1)
	if f.AppendBehind(piece, minRun+1, nil) || !f.AppendBehind(piece, minRun, func(err error) { done <- err }) {
		t.Fatal("expected only an append to be written behind")
	}
	clear(piece)
	if _, err := f.ReadAt(piece, minRun); err != nil || bytes.Count(piece, []byte{'b'}) != minBehind || f.Size() != minRun+minBehind {
		t.Errorf("found %d bytes, and the error %v", f.Size(), err)
	}
	must(t, <-done)
}
