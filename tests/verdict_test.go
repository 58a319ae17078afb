package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/qiofs/qiofs/records"
)

func TestCatPrintsNothingOfADamagedRecord(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	readSpoil(t, dir, "f.scidac", "bad")
	for _, args := range [][]string{
		{"records/0/payload"}, {"npy/0.npy"}, {"records/0/payload", "-o", "out"},
		{"records/0/payload", "--grid", "1,1,1,2", "--node", "0"}, {"npy/0.npy", "--grid", "1,1,1,2", "--node", "1", "-o", "out"},
	} {
		if r := try(t, dir, qiofs, append([]string{"cat", "bad"}, args...)...); r.code != 3 || r.stdout != "" {
			t.Errorf("%q: exit %d, and %d bytes", args, r.code, len(r.stdout))
		}
	}
	readMustList(t, dir, "bad f.scidac")
}

func TestCatMakesANewFile(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	run(t, dir, qiofs, append([]string{"cat", "f.scidac", "records/0/payload", "-o", "payload"}, readSplitFlags...)...)
	readMustEqual(t, "payload", read(t, dir, "payload"), readSplitGauge())
	run(t, dir, qiofs, "cat", "f.scidac", "file.xml", "-o", "xml")
	mustSay(t, try(t, dir, qiofs, "cat", "f.scidac", "npy/0.npy", "-o", "xml").stderr, "xml", "exists")
	mustSay(t, try(t, dir, qiofs, "cat", "f.scidac", "npy/0.npy", "-o", ".").stderr, "makes a new file")
	readMustEqual(t, "file.xml", read(t, dir, "xml"), readFileXML)
	sh(t, dir, `qiofs cat f.scidac npy/0.npy --layout quda --grid 1,1,1,2 -o all.npy
		qiofs cat f.scidac npy/0.npy --layout quda --grid 1,1,1,2 --node 1 >node.npy
		qiofs cat f.scidac npy/0.npy --layout quda --grid 1,1,1,2 --verdict-last | cmp - all.npy`)
	run(t, dir, python(t), "-c", `import numpy as np; assert np.array_equal(np.load("all.npy")[1], np.load("node.npy"))`)
}

func TestNodesShareOneProof(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	readFixture(t, dir+"/f", readLargeExtents, records.Packaging{})
	readSpoil(t, dir, "f", "bad")
	sh(t, dir, `touch -r f bad; tar cf all.tar f bad`)
	want := run(t, dir, qiofs, "cat", "f", "records/0/payload", "--no-verify")
	for n, file := range []string{"f", "all.tar/f"} {
		// Slices in time follow each other in the file's own order too.
		sh(t, dir, fmt.Sprintf(`for n in 0 1 2 3; do qiofs cat %s records/0/payload --cache c --grid 1,1,1,4 --node $n >node$n & done; wait; cat node? >whole`, file))
		readMustEqual(t, file, read(t, dir, "whole"), want)
		if proofs, _ := filepath.Glob(dir + "/c/proofs-*/*.proof"); len(proofs) != n+1 {
			t.Errorf("after %s the cache holds %q", file, proofs)
		}
	}
	// A damaged copy has the same size, checksum and time of modification, and must not pass on the original's proof.
	for _, file := range []string{"bad", "all.tar/bad"} {
		if r := try(t, dir, qiofs, "cat", file, "records/0/payload", "--cache", "c", "--grid", "1,1,1,4", "--node", "3"); r.code != 3 || r.stdout != "" {
			t.Errorf("%s: exit %d, and %d bytes", file, r.code, len(r.stdout))
		}
	}
}

func TestAClaimGivesTheVerdictWhereThereIsNoChecksum(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	run(t, dir, python(t), "-c", `import numpy as np
u = np.zeros((16, 16, 16, 8, 4, 3, 3), complex)
u[...] = np.eye(3)
np.save("u.npy", u)`)
	sh(t, dir, `qiofs put u u.npy --create --dims 8,16,16,16; mkdir all; qiofs convert u all/good --format openqcd
		cp all/good all/bad; dd if=/dev/zero of=all/bad bs=4096 seek=2 count=1 conv=notrunc status=none`)
	want := run(t, dir, qiofs, "cat", "u", "records/0/payload", "--no-verify")
	for _, pass := range []string{"the first read", "a read by its proof"} {
		readMustEqual(t, pass, run(t, dir, qiofs, "cat", "all/good", "records/0/payload", "--cache", "c"), want)
		if proofs, _ := filepath.Glob(dir + "/c/proofs-*/*.proof"); len(proofs) != 1 {
			t.Errorf("after %s the cache holds %q", pass, proofs)
		}
	}
	for _, args := range [][]string{{"cat", "all/bad", "records/0/payload"}, {"bake", "all/bad", "0", "baked"}} {
		if r := try(t, dir, qiofs, args...); r.code != 3 || r.stdout != "" {
			t.Errorf("%s: exit %d, and %d bytes", args[0], r.code, len(r.stdout))
		}
	}
	point := mount(t, dir, "all", "mnt")
	mustSay(t, try(t, dir, "head", "-c8", "mnt/bad/npy/0000.npy").stderr, "Input/output error")
	mustSay(t, string(read(t, point, "bad/status")), "plaquette")
}

func TestADamagedRecordCanBeReplacedOrRemoved(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	readSpoil(t, dir, "f.scidac", "a")
	readSpoil(t, dir, "f.scidac", "b")
	mount(t, dir, "a", "a.d", "--rw")
	mount(t, dir, "b", "b.d", "--rw")
	sh(t, dir, `if head -c1 a.d/records/0000/payload; then exit 1; fi
		qiofs cat f.scidac records/0/payload >good; cp good a.d/records/0000/payload; cmp good a.d/records/0000/payload
		rm -r b.d/records/0000; qiofs verify a b`)
}

func TestAKilledServerLeavesNoReaderBehind(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	readFixture(t, dir+"/f", readLargeExtents, records.Packaging{})
	for round := range 5 {
		point := mount(t, dir, "f", fmt.Sprint("mnt", round))
		var server struct{ PID int }
		must(t, json.Unmarshal(read(t, point, ".qiofs"), &server))
		ended := make(chan error, 4)
		for n := range cap(ended) {
			reader := exec.Command("dd", "if="+point+"/records/0000/payload", "of=/dev/null", "bs=128k", fmt.Sprint("skip=", 20*n))
			must(t, reader.Start())
			go func() { ended <- reader.Wait() }()
		}
		time.Sleep(time.Duration(3*round) * time.Millisecond)
		must(t, syscall.Kill(server.PID, syscall.SIGKILL))
		eventually(t, "the readers to end", func() bool { return len(ended) == cap(ended) })
		unmount(t, point)
	}
}

func TestReadersOfStatsGetOneAnswer(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "mnt")
	sh(t, dir, `for n in 0 1 2 3 4 5; do cat mnt/stats/000$((n % 2)).json >$n & done; wait`)
	for n := range 6 {
		got, err := os.ReadFile(fmt.Sprint(dir, "/", n))
		must(t, err)
		if !bytes.Equal(got, read(t, point, fmt.Sprintf("stats/000%d.json", n%2))) || !bytes.Contains(got, fmt.Appendf(nil, `"record": %d`, n%2)) {
			t.Errorf("reader %d got %s", n, got)
		}
	}
}
