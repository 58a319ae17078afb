package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// numberedFile writes a file whose record n is the global number n.
func numberedFile(t *testing.T, path string, numbers ...int32) {
	t.Helper()
	w, err := records.OpenWriter(path, records.WriteOptions{Extents: lattice.Extents{2, 2, 2, 2}})
	must(t, err)
	for _, n := range numbers {
		must(t, records.Write(w, records.Group{Description: records.Description{Kind: records.Global, Date: "today"}}, []int32{n}))
	}
	must(t, w.Close())
}

func TestRmRemovesInOnePass(t *testing.T) {
	t.Parallel()
	dir, name := t.TempDir(), strings.Repeat("n", 255)
	numberedFile(t, filepath.Join(dir, name), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
	numberedFile(t, filepath.Join(dir, "want"), 1, 2, 4, 9)
	before := read(t, dir, name)
	for chosen, code := range map[string]int{"0,11": 1, "": 2, "3-1": 2, "x": 2} {
		if r := try(t, dir, qiofs, "rm", name, chosen); r.code != code || string(read(t, dir, name)) != string(before) {
			t.Errorf("%q gives exit %d: %s", chosen, r.code, r.stderr)
		}
	}
	mustSay(t, run(t, dir, qiofs, "rm", name, "0,0003,5-8,0010,6"), "removed 7 records, and kept 4")
	run(t, dir, "cmp", name, "want")
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the directory has %v", left)
	}
}

func TestWritingNeedsLittleOfAFileSystem(t *testing.T) {
	t.Parallel()
	needPrograms(t, "strace")
	for _, faults := range []string{
		"flock:error=ENOSYS", "flock:error=ENOLCK", "linkat,fallocate,copy_file_range:error=EPERM -e inject=renameat2:error=EINVAL",
	} {
		dir := t.TempDir()
		numberedFile(t, filepath.Join(dir, "f"), 0, 1, 2)
		numberedFile(t, filepath.Join(dir, "want"), 0, 2)
		sh(t, dir, `poor() { strace -f -o /dev/null -e inject=`+faults+` qiofs "$@"; }
			poor rm f 1; cmp f want
			poor convert f g; cmp g want
			poor bake f 0001 array; cmp <(tail -c +65 array) <(qiofs cat f records/0001/payload)
			test "$(ls -A | xargs)" = 'array f g want'`)
	}
}

func TestTheLockWorksWithoutFlock(t *testing.T) {
	t.Parallel()
	needPrograms(t, "strace")
	dir := t.TempDir()
	numberedFile(t, filepath.Join(dir, "f"), 0, 1, 2)
	const poor = `strace -f -o /dev/null -e inject=flock:error=ENOSYS `
	// A writer on this host is killed with the lock, which the next one clears.
	sh(t, dir, `! `+poor+`-e inject=fsync:signal=KILL qiofs rm f 0; test -d .f.lock
		`+poor+`qiofs rm f 0; test "$(ls -A)" = f`)
	// Of a writer on another host, nothing can be known.
	must(t, os.MkdirAll(filepath.Join(dir, ".f.lock", "process,elsewhere,42,1,1,1,1"), 0o777))
	mustSay(t, sh(t, dir, `! `+poor+`qiofs rm f 0 2>&1`), `process 42 on the host "elsewhere"`, "remove the directory .f.lock")
	mustSay(t, sh(t, dir, `rm -r .f.lock; `+poor+`qiofs rm f 0`), "kept 1")
}

func TestALargeSetNeedsFewDescriptors(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w, err := records.OpenWriter(filepath.Join(dir, "f"), records.WriteOptions{Extents: lattice.Extents{10, 10}})
	must(t, err)
	must(t, records.WriteSites(w, records.Group{}, records.Serial, func(at []int, site []float32) { site[0] = float32(at[0] + 10*at[1]) }))
	must(t, w.Close())
	sh(t, dir, `ulimit -n 64; qiofs convert f set --volumes multifile --grid 10,10; test -e set.vol0099
		cmp <(qiofs cat set records/0000/payload) <(qiofs cat f records/0000/payload)`)
}
