package sealed

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

const (
	childVariable = "SEALED_TEST_CHILD"
	childLength   = 8
)

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	if err := runChild(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runChild does one action: "seal", "starve", or the index of an element to set.
// It waits for its input to end first, so that children can be released together.
func runChild(action, path string) error {
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	if action == "starve" {
		return createWithoutRoom(path)
	}
	array, err := Create(path, childLength, 1)
	if err != nil {
		return err
	}
	defer array.Close()
	if action == "seal" {
		return array.Seal()
	}
	i, err := strconv.ParseInt(action, 10, 64)
	if err != nil {
		return err
	}
	return array.Set(i, []byte(action))
}

// createWithoutRoom lets a limit on file size stand in for a full disk.
func createWithoutRoom(path string) error {
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}); err != nil {
		return err
	}
	if _, err := Create(path, 1<<21, 1); !errors.Is(err, syscall.EFBIG) {
		return errors.Join(errors.New("want EFBIG"), err)
	}
	return nil
}

func child(action, path string) *exec.Cmd {
	command := exec.Command(os.Args[0], action, path)
	command.Env = append(os.Environ(), childVariable+"=1", "GORACE=atexit_sleep_ms=0")
	command.Stderr = os.Stderr
	return command
}

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if len(entries) != want {
		t.Fatalf("the directory holds %v, want %d entries", entries, want)
	}
}

func TestSealByAnotherProcess(t *testing.T) {
	array, path := create(t, childLength, 1)
	must(t, array.Fill([]byte(".")))
	must(t, child("3", path).Run())
	must(t, child("seal", path).Run())
	if !array.Sealed() || string(array.Bytes()) != "...3...." {
		t.Fatalf("span %q, sealed %v", array.Bytes(), array.Sealed())
	}
	wantWritesFail(t, array, ErrSealed)
}

func TestRacingCreatorsShareOneArray(t *testing.T) {
	for range 10 {
		path := filepath.Join(t.TempDir(), "table")
		gate, release, err := os.Pipe()
		must(t, err)
		var children []*exec.Cmd
		for i := range childLength {
			command := child(strconv.Itoa(i), path)
			command.Stdin = gate
			must(t, command.Start())
			children = append(children, command)
		}
		must(t, errors.Join(gate.Close(), release.Close()))
		for _, command := range children {
			must(t, command.Wait())
		}
		wantFile(t, path, fileBytes(childLength, 1, 0, "01234567"))
		wantEntries(t, filepath.Dir(path), 1)
	}
}

func TestCreateWithoutRoomLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, child("starve", filepath.Join(dir, "table")).Run())
	wantEntries(t, dir, 0)
}
