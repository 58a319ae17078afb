package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/qiofs/qiofs/records/errs"
)

type entry struct {
	tar.Header
	data []byte
}

func regular(name string, data []byte) entry {
	return entry{tar.Header{Name: name, Size: int64(len(data))}, data}
}

func link(kind byte, name, target string) entry {
	return entry{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target}}
}

func tarOf(entries ...entry) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, e := range entries {
		_ = w.WriteHeader(&e.Header)
		_, _ = w.Write(e.data)
	}
	_ = w.Flush()
	return append(out.Bytes(), make([]byte, 2*blockSize)...)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.NoCompression)
	_, _ = w.Write(data)
	w.Close()
	return out.Bytes()
}

var packings = map[string]func([]byte) []byte{
	"plain": func(data []byte) []byte { return data },
	"gzip":  gzipped,
	"gzip in parts, from a tape": func(data []byte) []byte {
		return append(append(gzipped(data[:700]), gzipped(data[700:])...), make([]byte, 999)...)
	},
	"zstd": func(data []byte) []byte {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		return w.EncodeAll(data, nil)
	},
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(n Names, path string) ([]byte, error) {
	file, err := n.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
}

func TestMembersByName(t *testing.T) {
	small, large, long := noise(1000), noise(InMemory+77), strings.Repeat("long/", 60)+"name"
	whole := tarOf(regular("./d/small", noise(5)), regular("d/large", large), regular(long, small), regular("d/small", small),
		regular("d/packed.gz", gzipped(large)), regular("inner.tar", tarOf(regular("deep", small))), regular("last", large),
		link(tar.TypeLink, "hard", "d/large"), link(tar.TypeSymlink, "d/soft", "../hard"),
		regular("../up", small), regular("/top", small), link(tar.TypeSymlink, "out", "../beside"), link(tar.TypeSymlink, "loop", "loop"))
	for packing, pack := range packings {
		path, n := save(t, "any name", pack(whole)), New(t.Context())
		_ = os.WriteFile(filepath.Dir(path)+"/beside", small, 0o644)
		for name, want := range map[string][]byte{
			"d/small": small, "d/large": large, long: small, "d/packed.gz": large, "inner.tar/deep": small, "last": large,
			"hard": large, "d/soft": large, "__/up": small, "top": small, "d/../top": small,
		} {
			if got, err := readAll(n, path+"/"+name); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s: %s has %d bytes: %v", packing, name, len(got), err)
			}
		}
		for name, want := range map[string]error{
			"../beside": fs.ErrNotExist, "absent": fs.ErrNotExist, "out": errs.ErrNotQIO, "loop": errs.ErrNotQIO, "d": syscall.EISDIR, "top/x": syscall.ENOTDIR,
		} {
			if _, err := readAll(n, path+"/"+name); !errors.Is(err, want) {
				t.Errorf("%s: %s gives %v", packing, name, err)
			}
		}
		if got := strings.Join(n.Names(path+"/d"), " "); got != "large packed.gz small soft" || n.Ending(path) != nil {
			t.Errorf("%s: %s, %v", packing, got, n.Ending(path))
		}
	}
}

func TestAnArchiveThatIsCutAnywhereIsDamaged(t *testing.T) {
	first, second := noise(600), noise(1024)
	whole := tarOf(regular("first", first), regular("second", second))
	for _, packing := range []string{"plain", "gzip", "zstd"} {
		packed := packings[packing](whole)
		for _, size := range []int{0, 3, 100, 512, 1112, 1536, 1600, 2048, 3071, 3072, 3584, len(packed) - 1} {
			if size >= len(packed) {
				continue
			}
			path, n := save(t, "e.tar", packed[:size]), New(t.Context())
			if err := n.Ending(path); !errors.Is(err, errs.ErrDamaged) {
				t.Errorf("%s, cut at %d: %v", packing, size, err)
			}
			for name, want := range map[string][]byte{"first": first, "second": second} {
				if got, err := readAll(n, path+"/"+name); !errors.Is(err, errs.ErrDamaged) && !bytes.Equal(got, want) {
					t.Errorf("%s, cut at %d: %s has %d bytes: %v", packing, size, name, len(got), err)
				}
			}
			if _, err := readAll(n, path+"/first"); err != nil && size >= 1536 && packing != "zstd" {
				t.Errorf("%s, cut at %d: a whole member is lost: %v", packing, size, err)
			}
		}
	}
}

func TestOtherDamage(t *testing.T) {
	whole := tarOf(regular("first", noise(600)), regular("second", noise(3000)))
	for phrase, spoil := range map[string]func([]byte) []byte{
		"broken header": func(data []byte) []byte { data[1540]++; return data },
		"wiped":         func(data []byte) []byte { clear(data[1536:][:1024]); return data },
		"corrupt":       func(data []byte) []byte { data = gzipped(data); data[700]++; return data },
	} {
		path, n := save(t, "e", spoil(bytes.Clone(whole))), New(t.Context())
		if err := n.Ending(path); !errors.Is(err, errs.ErrDamaged) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", phrase, err)
		}
		if _, err := readAll(n, path+"/first"); errors.Is(err, errs.ErrDamaged) != (phrase == "corrupt") {
			t.Errorf("%s: the first member gives %v", phrase, err)
		}
	}
}

func TestAMemberWithNoRoomIsRefusedUnread(t *testing.T) {
	path := save(t, "e", gzipped(tarOf(entry{tar.Header{Name: "vast", Size: 1 << 60}, noise(9000)})))
	if _, err := readAll(New(t.Context()), path+"/vast"); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "TMPDIR") {
		t.Error(err)
	}
}

func TestUnpackingCanBeCancelledAndIsThenNotRemembered(t *testing.T) {
	path := save(t, "e.tgz", gzipped(tarOf(regular("a", noise(9)))))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(New(ctx), path+"/a"); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if _, err := readAll(New(t.Context()), path+"/a"); err != nil {
		t.Error(err)
	}
}

func TestAReplacedArchiveIsIndexedAgain(t *testing.T) {
	for packing, pack := range packings {
		path, n := save(t, "e", pack(tarOf(regular("a", noise(9))))), New(t.Context())
		old, err := n.Open(path + "/a")
		if err != nil {
			t.Fatal(err)
		}
		_ = os.Rename(save(t, "new", pack(tarOf(regular("b", noise(800)), regular("a", noise(10))))), path)
		if got, err := readAll(n, path+"/a"); !bytes.Equal(got, noise(10)) || !old.Displaced() {
			t.Errorf("%s: %d bytes, %v", packing, len(got), err)
		}
		old.Close()
	}
}

func TestSmallMembersReadBackwardsTakeFewPasses(t *testing.T) {
	var entries []entry
	for n := range 40 {
		entries = append(entries, regular(strconv.Itoa(n), noise(InMemory/4+n)))
	}
	path, names := save(t, "a.tgz", gzipped(tarOf(entries...))), New(context.Background())
	for _, e := range slices.Backward(entries) {
		if data, err := readAll(names, path+"/"+e.Name); err != nil || !bytes.Equal(data, e.data) {
			t.Fatalf("member %s differs: %v", e.Name, err)
		}
	}
	top, _ := names.find(path)
	if passes := indexes.find(top).shelf.passes.Load(); passes != freePasses+1 {
		t.Errorf("it was unpacked %d times", passes)
	}
}
