package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qiofs/qiofs/records/errs"
)

func writing(text string, offset int64) func(File) error {
	return func(f File) error {
		_, err := f.WriteAt([]byte(text), offset)
		return err
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if data, err := os.ReadFile(path); err != nil || string(data) != want {
		t.Fatalf("%s holds %q, want %q: %v", path, data, want, err)
	}
}

func wantNoError(t *testing.T, steps ...error) {
	t.Helper()
	if err := errors.Join(steps...); err != nil {
		t.Fatal(err)
	}
}

func TestCreateLeavesAFileThatAppearsMeanwhile(t *testing.T) {
	for taken := range 2 {
		dir := t.TempDir()
		paths := []string{filepath.Join(dir, strings.Repeat("m", 255)), filepath.Join(dir, "other")}
		err := Create(paths...).run(func(File) error { return os.WriteFile(paths[taken], []byte("theirs"), 0o644) })
		if !errors.Is(err, fs.ErrExist) {
			t.Errorf("got %v", err)
		}
		wantText(t, paths[taken], "theirs")
		wantAlone(t, paths[taken])
	}
}

func TestOverwriteKeepsTheMode(t *testing.T) {
	path := fileToLock(t, "f")
	wantNoError(t, os.Chmod(path, 0o640), Overwrite(path, writing("new", 0)))
	wantText(t, path, "new")
	if info, _ := os.Stat(path); info.Mode() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestCopyAtNoticesAShortSource(t *testing.T) {
	from := fileToLock(t, "from")
	wantNoError(t, os.WriteFile(from, []byte("0123456789"), 0o644))
	source, err := os.Open(from)
	wantNoError(t, err)
	defer source.Close()
	wantNoError(t, Publish(from+"2", func(f File) error { return f.CopyAt(source, 3, 4, 1) }))
	wantText(t, from+"2", "\x003456")
	if err := Publish(from+"3", func(f File) error { return f.CopyAt(source, 3, 8, 0) }); err == nil || Exists(from+"3") {
		t.Errorf("got %v", err)
	}
}

func TestATailThatWasAddedToIsNeitherSealedNorCut(t *testing.T) {
	path := fileToLock(t, "f")
	version, err := VersionAt(path)
	transaction := &Append{Paths: []string{path}, Files: []Version{version}, Tails: []Tail{{3, 4}}, Sealed: Mark{'S', 'E', 'A', 'L'}, Limit: 24, End: 24}
	wantNoError(t, err, os.WriteFile(path, []byte("old"), 0o644), transaction.Reserve())
	wantNoError(t, Fill(transaction, 0, writing("theirs", 24)))
	before, _ := os.ReadFile(path)
	if sealErr, cutErr := transaction.Seal(), transaction.Abandon(); !errors.Is(sealErr, errs.ErrChanged) || !errors.Is(cutErr, errs.ErrChanged) {
		t.Errorf("got %v and %v", sealErr, cutErr)
	}
	wantText(t, path, string(before))
}

// NFS can leave an edit and no file, when it is stopped in the middle of a rename.
func TestAnEditIsKeptWhileItsFileIsMissing(t *testing.T) {
	path := fileToLock(t, "f")
	edit := Rewrite(path)
	wantNoError(t, edit.Reserve(), Fill(edit, 0, writing("edited", 0)), os.Remove(path))
	for _, err := range []error{edit.Abandon(), ClearRewrite(path), Publish(path, nothing), Overwrite(path, nothing)} {
		if err == nil || !strings.Contains(err.Error(), ".f.rewrite") {
			t.Errorf("got %v", err)
		}
	}
	wantText(t, edit.Path(), "edited")
}

// Where flock does not bind, a writer that came by another name takes the tail for a dead one's.
func TestAWriterThatPausedLeavesTheRecordThatTookItsPlace(t *testing.T) {
	path := fileToLock(t, "f")
	version, err := VersionAt(path)
	transaction := &Append{Paths: []string{path}, Files: []Version{version}, Tails: []Tail{{}}, Sealed: Mark{'S', 'E', 'A', 'L'}, Limit: 10, End: 10}
	wantNoError(t, err, transaction.Reserve())
	fillErr := Fill(transaction, 0, func(master File) error {
		wantNoError(t, os.WriteFile(path, []byte("SEALtheirs"), 0o644))
		time.Sleep(2 * lookInterval)
		return writing("late", 4)(master)
	})
	for _, err := range []error{fillErr, transaction.Seal(), transaction.Abandon()} {
		if !errors.Is(err, errs.ErrChanged) {
			t.Errorf("got %v", err)
		}
	}
	wantText(t, path, "SEALtheirs")
}
