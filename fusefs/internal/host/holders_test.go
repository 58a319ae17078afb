//go:build linux

package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAnotherProcessThatWritesHoldsAFile(t *testing.T) {
	path := filepath.Join(Resolve(t.TempDir()), "f")
	for _, c := range []struct {
		flags int
		holds bool
	}{{os.O_RDONLY, false}, {os.O_WRONLY, true}} {
		file, err := os.OpenFile(path, c.flags|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		if IsHeldByOthers(path, os.Getpid(), time.Minute) {
			t.Error("our own descriptor counts")
		}
		child := exec.Command("sleep", "600")
		child.ExtraFiles = []*os.File{file}
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		if got := IsHeldByOthers(path, os.Getpid(), 10*time.Millisecond); got != c.holds {
			t.Errorf("a child with the flags %d: expected %t", c.flags, c.holds)
		}
		_ = child.Process.Kill()
		_ = child.Wait()
		file.Close()
	}
}
