package survey

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/store"
)

const limeMagic = "\x45\x67\x89\xab"

// compressedChain has files that begin like LIME, from the highest number down.
func compressedChain(t *testing.T, count, size int) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "e.tar.zst")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	packed, _ := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest))
	w := tar.NewWriter(packed)
	for n := count; n > 0; n-- {
		_ = w.WriteHeader(&tar.Header{Name: fmt.Sprint("conf.", n), Size: int64(size)})
		_, _ = w.Write(append([]byte(limeMagic), make([]byte, size-len(limeMagic))...))
	}
	if err := errors.Join(w.Close(), packed.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWalkUnpacksOnceAndHoldsOneMember(t *testing.T) {
	path, temporary := compressedChain(t, 11, archive.InMemory+1), t.TempDir()
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("there is no /proc to count temporary files by")
	}
	t.Setenv("TMPDIR", temporary)
	held := func(context.Context, Item) (count int) {
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, temporary) {
				count++
			}
		}
		return count
	}
	var bars, total, done int64
	ctx := report.To(t.Context(), report.Listener{Begin: func(_ string, bytes int64) (func(int64), func()) {
		bars, total = bars+1, bytes
		return func(bytes int64) { done += bytes }, nil
	}})
	var names []string
	_, err := Each(ctx, []string{path}, store.Options{}, Share{}, func(ctx context.Context, item Item) int {
		_ = os.Remove(path) // so a second pass would fail
		return held(ctx, item)
	}, func(item Item, count int) error {
		if names = append(names, item.Relative()); count != 1 || item.Err != nil {
			t.Errorf("%s: %d temporary files, %v", item.Path, count, item.Err)
		}
		return nil
	})
	if err != nil || len(names) != 11 || !slices.IsSortedFunc(names, compareNaturally) || held(ctx, Item{}) != 0 {
		t.Errorf("%q, %v", names, err)
	}
	if bars != 1 || total == 0 || done != total {
		t.Errorf("%d bars, and %d of %d bytes", bars, done, total)
	}
}

func TestSharesCoverEachFileOnce(t *testing.T) {
	path := compressedChain(t, 7, 200)
	for n := range 5 {
		_ = os.WriteFile(fmt.Sprint(filepath.Dir(path), "/loose.", n), []byte(limeMagic), 0o644)
	}
	seen := map[string]int{}
	for node := range 3 {
		count := 0
		_, _ = Each(t.Context(), []string{filepath.Dir(path)}, store.Options{}, Share{node, 3}, func(context.Context, Item) bool { return true },
			func(item Item, _ bool) error { seen[item.Path]++; count++; return nil })
		if count != 4 {
			t.Errorf("process %d has %d files", node, count)
		}
	}
	if len(seen) != 12 {
		t.Error(seen)
	}
}

func TestAnInterruptionKeepsWhatWasDone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var names []string
	_, err := Each(ctx, []string{compressedChain(t, 5, archive.InMemory+1)}, store.Options{}, Share{}, func(_ context.Context, item Item) string {
		if item.Relative() == "conf.3" {
			cancel()
		}
		return item.Relative()
	}, func(_ Item, name string) error { names = append(names, name); return nil })
	if !errors.Is(err, context.Canceled) || !slices.Equal(names, []string{"conf.4", "conf.5"}) {
		t.Errorf("%q, %v", names, err)
	}
}
