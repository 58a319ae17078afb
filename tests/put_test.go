package tests

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/codec/dime"
	"github.com/qiofs/qiofs/codec/frame"
	"github.com/qiofs/qiofs/codec/lime"
)

// putRandom writes a file of seeded bytes, which are finite numbers in either byte order.
func putRandom(t *testing.T, dir, name string, size int) {
	t.Helper()
	var seed [32]byte
	copy(seed[:], name)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(seed).Read(data)
	for i := range data {
		data[i] &^= 0x40
	}
	must(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
}

var putAside = regexp.MustCompile(`<date>[^<]*</date>|<qiofsJob>[^<]*</qiofsJob>`)

// putFrames returns the type, the flags and the data of each physical record, but for dates and the names of jobs.
func putFrames(t *testing.T, path string) (all []byte) {
	t.Helper()
	data, container := read(t, path), lime.Format()
	if !bytes.HasPrefix(data, container.Sealed[:]) {
		container = dime.Format(0)
	}
	file := bytes.NewReader(data)
	for frames := frame.NewReader(container, file, file.Size()); ; {
		f, err := frames.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		text, err := io.ReadAll(f.Open(file))
		must(t, err)
		if strings.HasSuffix(f.Type, "private-record-xml") {
			text = putAside.ReplaceAll(text, nil)
		}
		all = append(fmt.Append(all, f.Type, f.Begins, f.Ends), text...)
	}
}

// putMustEqual compares two files or sets, but for dates and the names of jobs.
func putMustEqual(t *testing.T, dir, a, b string) {
	t.Helper()
	volumes, _ := filepath.Glob(filepath.Join(dir, a+".vol*"))
	if len(volumes) == 0 {
		volumes = []string{filepath.Join(dir, a)}
	}
	for _, volume := range volumes {
		twin := filepath.Join(dir, b) + strings.TrimPrefix(volume, filepath.Join(dir, a))
		if !bytes.Equal(putFrames(t, volume), putFrames(t, twin)) {
			t.Errorf("%s differs from %s", volume, twin)
		}
	}
}

// putFails runs a script that must end with the exit code, and say the phrases.
func putFails(t *testing.T, dir string, code int, script string, phrases ...string) {
	t.Helper()
	r := try(t, dir, "bash", "-c", script)
	if r.code != code {
		t.Errorf("%s: expected exit %d, found %d\n%s", script, code, r.code, r.stderr)
	}
	mustSay(t, r.stderr, phrases...)
}

// The QIO library's files have r + k/512 in word k of the site of rank r, so their payloads are outside truth.
func TestPutEqualsTheLibrarysPayload(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, dir, python(t), "-c", `
import numpy as np
field = np.arange(384.0).reshape(8, 2, 6, 4, 1) + np.arange(72) / 512
field.tofile("lex")
links = field.view(complex).reshape(8, 2, 6, 4, 4, 3, 3)
np.save("c.npy", links)
np.save("big.npy", links.astype(">c16"))
np.save("fortran.npy", np.asfortranarray(links))
t, z, y, x = np.indices((8, 2, 6, 4))
odd = (t + z + y + x) % 2
# QUDA on the grid 2,1,1,2: nodes t fastest, then directions, then parities.
with open("quda", "wb") as out:
    for mx in range(2):
        for mt in range(2):
            block = np.s_[4 * mt:4 * mt + 4, :, :, 2 * mx:2 * mx + 2]
            for mu in range(4):
                for parity in range(2):
                    out.write(links[block][odd[block] == parity][:, mu].tobytes())
with open("tmlqcd", "wb") as out:
    out.write(links.transpose(0, 3, 2, 1, 4, 5, 6)[:, :, :, :, [3, 0, 1, 2]].tobytes())
`)
	sh(t, dir, `
		qiofs put f c.npy big.npy fortran.npy lex --create --dims 4,6,2,8
		cat lex | qiofs put f - --type gauge
		cat quda | qiofs put f - --layout quda --grid 2,1,1,2
		qiofs binx --dims 4,6,2,8 --layout tmlqcd > binx.xml
		qiofs put f - --binx binx.xml < tmlqcd
		qiofs put f <(cat quda) --layout pyquda --grid 2,1,1,2
		qiofs verify f`)
	for n := range 8 {
		record := fmt.Sprintf("records/%04d/", n)
		mustSay(t, run(t, dir, qiofs, "cat", "f", record+"checksum"), "ea04df16", "966a7778")
		if run(t, dir, qiofs, "cat", "f", record+"payload") != string(read(t, dir, "lex")) {
			t.Errorf("record %d has other data", n)
		}
	}
}

func TestPutInEveryPackaging(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "data", 4*6*2*8*576)
	sh(t, dir, "qiofs put plain data data --create --dims 4,6,2,8 --order even-odd --grid 2,1,1,2")
	for i, packaging := range []string{
		"--container dime --chunk 1001", "--container dime --file-order native", "--volumes multifile", "--volumes partfile --container dime",
	} {
		sh(t, dir, fmt.Sprintf(`
			view='--order even-odd --grid 2,1,1,2'
			cat data | qiofs put f%d - --create --dims 4,6,2,8 $view %s
			cat data | qiofs put f%[1]d - $view %[2]s
			qiofs convert f%[1]d joined%[1]d`, i, packaging))
		putMustEqual(t, dir, "plain", fmt.Sprint("joined", i))
	}
}

// A node of more than 32 MiB does not wait in memory, but in a nameless file.
func TestPutTakesALargePipeInALayout(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "data", 16*16*16*16*576)
	sh(t, dir, `
		cat data | qiofs put f - --create --dims 16,16,16,16 --layout quda
		qiofs cat f records/0000/payload --layout quda | cmp - data`)
}

func TestPutCopiesFoldersFromAMount(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	putRandom(t, dir, "data", 4*6*2*8*576)
	sh(t, dir, `
		echo '<a/>' > a.xml; echo '<file/>' > file.xml
		qiofs put f data --create --dims 4,6,2,8 --xml a.xml --file-xml file.xml
		qiofs put f data --type fermion --count 3
		qiofs mount f mnt --layout qdp --grid 1,3,1,2 --byte-order big
		qiofs put copy mnt/records/* --create --dims 4,6,2,8 --file-xml mnt/file.xml
		cp -r mnt/records/0000 spoilt; chmod -R u+w spoilt
		qiofs unmount mnt`)
	putMustEqual(t, dir, "f", "copy")
	putFails(t, dir, 1, "printf x | dd of=spoilt/payload conv=notrunc; qiofs put copy data spoilt", "spoilt: wrong checksum")
	putMustEqual(t, dir, "f", "copy")
}

func TestPutReplaces(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "old", 256*8)
	putRandom(t, dir, "new", 256*8)
	sh(t, dir, `
		echo '<kept/>' > xml
		qiofs put f old old old --create --dims 4,4,4,4 --type real --xml xml
		cat new | qiofs put f - --type real --replace 1
		qiofs put want old new old --create --dims 4,4,4,4 --type real --xml xml`)
	putMustEqual(t, dir, "f", "want")
	putFails(t, dir, 1, "qiofs put f new --type real --replace 3", "no record 3")
	putFails(t, dir, 1, "head -c 8 new | qiofs put f - --type real --replace 0", "found only 8")
	putMustEqual(t, dir, "f", "want")
}

func TestPutTakesTheExtentsOfABareRecord(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "data", 256*8)
	header := append([]byte("\x45\x67\x89\xab\x00\x01\xc0\x00\x00\x00\x00\x00\x00\x00\x08\x00ildg-binary-data"), make([]byte, 112)...)
	must(t, os.WriteFile(filepath.Join(dir, "bare"), append(header, read(t, dir, "data")...), 0o666))
	putFails(t, dir, 1, "cp bare f; head -c 5184 /dev/zero | qiofs put f - --type real --dims 3,6,6,6", "would spoil record 0")
	sh(t, dir, "qiofs put f data --type real --dims 4,4,4,4; cmp -n 2192 f bare; qiofs cat f records/1/payload | cmp - data")
	putFails(t, dir, 0, "qiofs put bare data --type real --dims 4,4,4,4 --replace 0", "now in QIO's layout")
}

func TestPutUnderALimitOnAddressSpace(t *testing.T) {
	t.Parallel()
	if isRaceBuild() {
		t.Skip("the race detector needs terabytes of address space")
	}
	dir := t.TempDir()
	putRandom(t, dir, "data", 256*8)
	// The pipe opens when put comes to read it.
	mustSay(t, sh(t, dir, `export GOMAXPROCS=16; ulimit -v 4000000; mkfifo pipe
		qiofs put f pipe --type real --create --dims 4,4,4,4 & exec 3> pipe
		tr '\0' '\n' < /proc/$!/environ; cat data >&3; exec 3>&-; wait $!
		qiofs cat f records/0/payload | cmp - data`), "GOMAXPROCS=8\n", "MALLOC_ARENA_MAX=1\n")
}

func TestPutRefusesAndStoresNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "good", 256*8)
	sh(t, dir, "qiofs put f good --create --dims 4,4,4,4 --type real; mkdir empty; echo junk > junk.npy; head -c 2047 good > short")
	before, names := read(t, dir, "f"), sh(t, dir, "ls -A")
	for _, c := range []struct {
		code           int
		script, phrase string
	}{
		{1, "cat short | qiofs put f good - --type real", "standard input: expected 2048 bytes (256 sites of float64, shape []), found only 2047"},
		{1, "cat good good | qiofs put f good - --type real", "found more"},
		{1, "qiofs put f good - --type real < /dev/zero", "found more"},
		{1, "qiofs put f - --type real < /dev/null", "found only 0"},
		{1, "qiofs put f good - --type real < short", "found 2047"},
		{1, "qiofs put f good short --type real", "short: expected 2048"},
		{1, "cat short | qiofs put new good - --type real --create --dims 4,4,4,4", "found only 2047"},
		{1, "head -c 1024 good | qiofs put f - --type real", "found only 1024, as if they were in single precision"},
		{1, "qiofs put f f", "it is a LIME file"},
		{1, `printf '\x93NUMPY\1\0' | qiofs put f -`, "it is an .npy file"},
		{2, "qiofs put - good --create --dims 4,4,4,4 --type real", "FILE comes first"},
		{1, "qiofs put f good missing --type real", "missing: no such file"},
		{1, "qiofs put f empty", "there is no payload"},
		{1, "qiofs put f junk.npy", "magic string"},
		{1, "qiofs put f good --binx junk.npy", "its BinX"},
		{1, "qiofs put f good --type real --xml good", "NUL"},
		{1, "qiofs put f good --type real --xml missing", "--xml"},
		{1, "qiofs put f good --type real --grid 3,1,1,1", "does not divide"},
		{1, "qiofs put f good --type real --dims 4,4,2,8", "expected the extents"},
		{1, "qiofs put f good --type real --container dime", "it is not DIME"},
		{1, "qiofs put f good --type real --volumes partfile", "not split into volumes"},
		{1, "qiofs put f good --type real --create --dims 4,4,4,4", "exists"},
		{1, "qiofs put new good --type real", "add --create"},
		{2, "qiofs put new good --create", "--dims"},
		{2, "qiofs put f", "FILE SOURCE"},
		{2, "qiofs put f - - < good", "twice"},
		{2, "qiofs put f good --node 0", "needs --job"},
		{2, "qiofs put f good --job j", "needs --node"},
		{2, "qiofs put f good good --job j --node 0", "one record"},
		{2, "env -i $(command -v qiofs) put f good --job j --node auto", "SLURM_PROCID"},
		{2, "qiofs put f --finish", "--job"},
		{1, "qiofs put f --job j --abort", "no such job"},
	} {
		putFails(t, dir, c.code, c.script, c.phrase)
		if !bytes.Equal(read(t, dir, "f"), before) || sh(t, dir, "ls -A") != names {
			t.Fatalf("%s changed the directory", c.script)
		}
	}
}

func TestPutWarns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sh(t, dir, "mkdir d; qiofs binx --dims 4,4,4,4 > d/binx.xml; head -c 147456 /dev/zero > d/payload; truncate -s 147456 sparse")
	if r := try(t, dir, qiofs, "put", "f", "d", "--create", "--dims", "4,4,4,4"); r.code != 0 || r.stderr != "" {
		t.Errorf("expected no note, found %+v", r)
	}
	putFails(t, dir, 0, "qiofs put f d --precision 32 --order even-odd", "--precision has no effect", "--order has no effect")
	if sh(t, dir, "stat -c %b sparse") != "0\n" {
		t.Skip("this file system makes no holes")
	}
	putFails(t, dir, 0, "qiofs put f sparse", "sparse has holes")
	putFails(t, dir, 1, "cp sparse half; head -c 73728 f | dd of=half conv=notrunc; qiofs put f half", "half has holes", "never written")
	putFails(t, dir, 0, "mv sparse d/payload; qiofs put f d", "d has holes")
}

func TestPutIsInterrupted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	putRandom(t, dir, "good", 256*8)
	sh(t, dir, "qiofs put f good --create --dims 4,4,4,4 --type real; cp f before; mkfifo pipe")
	// The second pipe opens only when put comes to read it, which is after it has written the first record.
	putFails(t, dir, 1, "qiofs put f <(cat good) pipe --type real & exec 3> pipe; kill $!; wait $!", "interrupted")
	sh(t, dir, "cmp f before")
	putFails(t, dir, 137, "qiofs put f <(cat good) pipe --type real & exec 3> pipe; kill -9 $!; wait $!")
	mustSay(t, sh(t, dir, "qiofs verify f; qiofs put f good --type real; qiofs verify f"), "1 of 1 record", "2 of 2 records")
}
