package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/qiofs/qiofs/records"
	"github.com/qiofs/qiofs/records/store"
)

func TestWriteStaging(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "it is private", script: `
			qiofs unmount m; umask 0; qiofs mount f m --rw; settled
			begin b; chmod 777 $N $N/*; echo note > m/note
			test $(stat -c %a f.staged) = 700; test -z "$(find f.staged -perm /077)"
			rm -r $N m/note; settled; untouched`},
		{name: "unmount refuses", script: `
			begin b
			fails records/new qiofs unmount m; grep -q 'waits for payload' error
			qiofs unmount --discard m; test ! -e f.staged; untouched`},
		{name: "leftovers are named and kept", script: `
			cp b/payload only; mkdir $N; mv only $N/payload
			fusermount3 -u m; soon flock -n f true; soon test ! -e m
			qiofs mount f m; qiofs unmount --discard m # only a writer may discard
			qiofs mount f m --rw; left=$(find $PWD/f.staged -name payload); says $left
			cp -r v $N; remount; says $left
			begin b; cp $left $N; holds a v v b; cmp $left b/payload
			qiofs unmount --discard m; test ! -e f.staged`},
		{name: "a second writer", script: `
			second() { fails writ qiofs mount f second --rw; fails writ qiofs mount f second --create --truncate --dims 4,4,4,8; }
			second; untouched
			cp -r b/. $R/0000; second; holds b v; test ! -e second
			qiofs mount f reader; cp -r z $N; rm -r $R/0000; cmp b/payload reader/records/0000/payload`},
	})
}

func TestWriteWhenTheFileChangesUnderTheMount(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "it shrinks", script: `
			truncate -s 5000 f
			fails 'Input/output error' cat $R/0001/payload
			fails 'Input/output error' cp -r b $N
			fails 'Input/output error' cp b/record.xml m/file.xml
			says 'another program'; cmp b/payload $N/payload; test $(stat -c %s f) = 5000
			cp before f`},
		{name: "it is replaced", script: `
			cp all other; mv other f
			cmp a/payload $R/0000/payload
			fails 'Input/output error' cp -r b $N
			rm $R/0001/*; fails 'Input/output error' rmdir $R/0001
			says 'another program'; cmp all f`},
		{name: "a staged file shrinks", script: `
			mkdir $N; cp b/binx.xml b/payload $N; truncate -s 10 f.staged/*/records/new/payload
			fails 'Input/output error' cp b/record.xml $N
			untouched; cp b/payload $N; holds a v b`},
	})
}

func TestWriteOnAFullDisk(t *testing.T) {
	dir := writeDir(t)
	small := filepath.Join(dir, "small")
	must(t, os.Mkdir(small, 0o755))
	if r := try(t, dir, "mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", small); r.code != 0 {
		t.Skipf("skipped for want of the right to mount a tmpfs: %s", r.stderr)
	}
	t.Cleanup(func() { run(t, dir, "umount", "--lazy", small) })
	writeScript(t, dir, `
		mv f small; ln -s small/f f; qiofs mount f m --rw
		leave() { rm -f small/filler; fallocate -l $(($(stat -fc '%a * %S' small) - $1)) small/filler; }
		leave 100000 # too little to stage
		fails 'No space' cp -r b $N; untouched; rm -r $N
		leave 400000 # too little to append
		fails 'No space' cp -r b $N; says 'no space'; untouched; says 'could not be stored'
		rm small/filler; sync $N; holds a v b; cp f before
		leave 100000 # too little to rewrite
		fails 'No space' cp b/record.xml $R/0000; untouched; test -z "$(grep 'is complete' m/status)"
		fails 'No space' sed -i s/v/w/ $R/0001/record.xml; untouched; cmp v/record.xml $R/0001/record.xml
		fails 'No space' rm -r $N; untouched
		leave 0
		fails 'No space' cp b/record.xml m/file.xml; untouched
		rm small/filler; sync m/file.xml; xml file.xml '<file/>'
		cp b/record.xml m/file.xml; sync $R/0000; rmdir $N; cp b/record.xml a; holds a v
		qiofs unmount m; qiofs verify f; test "$(ls -A small)" = f`)
}

// Long files are staged behind their writer, who must still hear of a write that fails.
func TestWriteOfALongFile(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	small := filepath.Join(dir, "small")
	must(t, os.Mkdir(small, 0o755))
	if r := try(t, dir, "mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", small); r.code != 0 {
		t.Skipf("skipped for want of the right to mount a tmpfs: %s", r.stderr)
	}
	t.Cleanup(func() { run(t, dir, "umount", "--lazy", small) })
	writeScript(t, dir, `
		qiofs mount small/f m --create --dims 16,16,16,8; mkdir b; touch b/record.xml
		qiofs binx --dims 16,16,16,8 --type gauge > b/binx.xml; head -c $((18 << 20)) /dev/urandom > b/payload
		begin b; fallocate -l $(($(stat -fc '%a * %S' small) - (35 << 19))) small/filler # the last write fails
		fails 'No space' dd if=b/payload of=$N/payload bs=1M; says '0 records'; rm small/filler
		dd if=b/payload of=$N/payload bs=1M status=none; qiofs cat small/f records/0/payload | cmp - b/payload
		qiofs unmount m`)
}

// TestWriteSurvivesKills kills the server at random moments of appends, replacements and removals.
// QIOFS_KILLS sets the number of rounds.
func TestWriteSurvivesKills(t *testing.T) {
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("QIOFS_KILLS"), "10"))
	must(t, err)
	dir := workDir(t)
	path, random := filepath.Join(dir, "f"), rand.New(rand.NewPCG(1, 2))
	var groups []records.Group
	for _, name := range []string{"p", "q", "r"} {
		groups = append(groups, writeGroup(name, writeEvenOdd, 4, 4, 3, 3))
	}
	folders := writeFile(t, filepath.Join(dir, "all"), groups...)
	var held []writeFolder
	var commits, pending, unacknowledged int
	writeFile(t, path)
	for range rounds {
		point := mount(t, dir, "f", "m", "--rw")
		var server struct{ PID int }
		must(t, json.Unmarshal(read(t, point, ".qiofs"), &server))
		time.AfterFunc(time.Duration(random.IntN(100_000))*time.Microsecond, func() { _ = syscall.Kill(server.PID, syscall.SIGKILL) })
		next, count := writeUntilFailure(point, random, folders, &held)
		commits += count
		eventually(t, "the server to end", func() bool { return try(t, dir, "flock", "-n", "f", "true").code == 0 })
		run(t, dir, qiofs, "unmount", "--discard", point)
		file, err := store.Open(path, store.Options{})
		must(t, err)
		if file.Pending() {
			pending++
		}
		must(t, file.Close())
		if writeCheckFile(path, held) != nil {
			held, unacknowledged = next, unacknowledged+1
		}
		must(t, writeCheckFile(path, held))
	}
	t.Logf("%d kills, %d acknowledged commits, %d pending tails, %d commits not yet acknowledged", rounds, commits, pending, unacknowledged)
}

// writeUntilFailure keeps held as the acknowledged records, and returns what they would be had the last call worked.
func writeUntilFailure(point string, random *rand.Rand, folders []writeFolder, held *[]writeFolder) (next []writeFolder, commits int) {
	var names []string
	for n := range *held {
		names = append(names, filepath.Join(point, "records", fmt.Sprintf("%04d", n)))
	}
	for ; ; commits++ {
		var err error
		folder, n := folders[random.IntN(len(folders))], random.IntN(6)
		switch next = slices.Clone(*held); {
		case n >= len(names):
			next, names = append(next, folder), append(names, filepath.Join(point, "records", fmt.Sprint("new", commits)))
			err = folder.copyTo(names[len(names)-1])
		case random.IntN(3) == 0:
			next[n] = folder.with("record.xml", next[n]["record.xml"])
			err = next[n].copyTo(names[n])
		default:
			err = os.RemoveAll(names[n])
			next, names = slices.Delete(next, n, n+1), slices.Delete(names, n, n+1)
		}
		if err != nil {
			return next, commits
		}
		*held = next
	}
}
