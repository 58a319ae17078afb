package rename

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryWayMovesButNeverReplaces(t *testing.T) {
	for name, move := range map[string]func(from, to string) error{"best": NoReplace, "link": byLink, "placeholder": byPlaceholder} {
		dir := t.TempDir()
		first, second, target := filepath.Join(dir, "first"), filepath.Join(dir, "second"), filepath.Join(dir, "target")
		if err := errors.Join(os.WriteFile(first, []byte("1"), 0o644), os.WriteFile(second, []byte("2"), 0o644), move(first, target)); err != nil {
			t.Fatal(name, err)
		}
		if err := move(second, target); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: a taken name gives %v", name, err)
		}
		if err := move(first, filepath.Join(dir, "other")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a missing file gives %v", name, err)
		}
		data, _ := os.ReadFile(target)
		if left, _ := os.ReadDir(dir); string(data) != "1" || len(left) != 2 || InProgress(target) {
			t.Errorf("%s: the target holds %q, among %v", name, data, left)
		}
	}
}
