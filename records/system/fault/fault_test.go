package fault

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
)

func TestAFileThatShrankGivesAnError(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	mapping, err := mmap.MapRegion(file, 1<<16, mmap.RDONLY, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer mapping.Unmap() //nolint:errcheck // it is mapped
	if err := Guard(func() error { _, err := io.Discard.Write([]byte{mapping[100]}); return err }); !errors.Is(err, ErrMapping) {
		t.Errorf("got %v", err)
	}
}

func TestRaisedErrorsAreReturnedAndOtherPanicsAreNot(t *testing.T) {
	if err := Guard(func() error { Raise(io.EOF); return nil }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	defer func() {
		if cause := recover(); cause != "a bug" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = Guard(func() error { panic("a bug") })
}
