package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// stopsAt calls stop before a file gets the name.
type stopsAt struct {
	Real
	name string
	stop func()
}

func (s stopsAt) RenameNew(from, to string) error {
	if to == s.name {
		s.stop()
	}
	return s.Real.RenameNew(from, to)
}

// A run that stands still among its renames looks like a killed one, and must do no harm when it wakes.
func TestClearPartialsRemovesOnlyTheVolumesThatAKilledRunNamed(t *testing.T) {
	dir := t.TempDir()
	set := filepath.Join(dir, "set")
	paths := []string{set + ".vol0000", set + ".vol0001", set + ".vol0002", set + ".vol0003"}
	defer Divert(dir, stopsAt{name: paths[1], stop: func() {
		wantNoError(t, os.Remove(paths[3]), os.WriteFile(paths[3], []byte("theirs"), 0o644))
		ClearPartials(set)
		if left, _ := filepath.Glob(dir + "/*"); !slices.Equal(left, paths[3:]) {
			t.Errorf("left %v, want %v", left, paths[3:])
		}
		wantNoError(t, os.WriteFile(paths[2], []byte("the next run's"), 0o644))
	}})()
	if Create(paths...).run(writing("master", 0)) == nil {
		t.Error("a set that was cleared away was published")
	}
	wantText(t, paths[2], "the next run's")
	wantText(t, paths[3], "theirs")
}
