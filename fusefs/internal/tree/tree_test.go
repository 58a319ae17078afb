package tree

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestNewContentsHaveANewIdentity(t *testing.T) {
	f := newFixture(t, "ab")
	const path = "records/0000/payload"
	old, other := f.node(path), f.stat(f.node("records/0001/payload"))
	before, reader := f.stat(old), f.open(path)
	if !reader.Cacheable() {
		t.Error("a committed payload is not cacheable")
	}
	_, err := old.(MutableRegular).OpenToWrite(os.O_WRONLY|os.O_TRUNC, me)
	f.mustFail(err, syscall.ESTALE)

	h := f.begin(path, "half")
	staged := f.open(path)
	if f.stat(old).Size != size || f.stat(f.node(path)).Size != 4 || staged.Cacheable() {
		t.Error("the readers' inode and the writer's are not apart")
	}
	f.must(h.Write([]byte(filled('c')), 0, me))
	f.must(end(h))
	f.write(path, filled('d'))

	f.mustEqual(f.drain(reader), filled('a'))
	f.mustEqual(f.drain(staged), filled('c'))
	f.mustEqual(f.read(path), filled('d'))
	_, err = old.(Regular).Open()
	f.mustFail(err, syscall.ESTALE)
	if f.stat(f.node(path)).Ino == before.Ino || f.stat(f.node("records/0001/payload")) != other {
		t.Error("expected a new inode for the new payload, and for no other")
	}
}

func TestAnotherProgramsChangeKeepsTheInodeNumber(t *testing.T) {
	f := newFixture(t, "a")
	before := f.stat(f.node("npy/0000.npy"))
	f.must(os.Chtimes(f.tree.path, before.Modified.AddDate(-1, 0, 0), before.Modified.AddDate(-1, 0, 0)))
	if after := f.stat(f.node("npy/0000.npy")); after.Gen == before.Gen || after.Ino != before.Ino {
		t.Errorf("it was %+v, and is %+v", before, after)
	}
}

// With the removal held up, this test would hang if anything below waited for the removal.
func TestNobodyWaitsForARemoval(t *testing.T) {
	f := newFixture(t, "abc")
	f.empty("records/0000")
	records, remover := f.dir("records"), Caller{Thread: 7}
	doomed := f.node("records/0000")
	resume := f.holdUp(doomed.(*folder))
	f.mustFail(records.RemoveDir("0000", remover), syscall.ESTALE)

	f.mustEqual(f.list("records"), "0000 0001 0002")
	f.mustEqual(f.read("records/0002/payload"), filled('c'))
	if !strings.Contains(f.read("status"), "3 records") || !strings.Contains(f.read("info.json"), `"0002"`) {
		t.Error("status or info.json lacks a record")
	}
	_, err := records.Mkdir("new", 0o755, me)
	f.must(err)
	f.write("records/new/payload", filled('n'))
	resume()

	// The second try walks the path again, and must find what it is removing.
	_, err = f.tree.Root().Lookup("records", remover)
	f.must(err)
	f.mustEqual(f.list("records"), "0001 0002 new")
	if found, _ := records.Lookup("0000", remover); found != doomed {
		t.Error("the remover lost its directory")
	}
	f.must(records.RemoveDir("0000", remover))
	f.mustEqual(f.read("records/0002/payload"), filled('c'))
	f.mustEqual(f.list("npy")+" "+f.list("stats"), "0001.npy 0002.npy 0001.json 0002.json")
}

func TestRecordsCommitSideBySide(t *testing.T) {
	f := newFixture(t, "abcdef")
	binx := f.read("records/0000/binx.xml")
	var group sync.WaitGroup
	for n := range 3 {
		group.Go(func() {
			f.empty(fmt.Sprintf("records/%04d", 2*n))
			f.must(f.dir("records").RemoveDir(fmt.Sprintf("%04d", 2*n), me))
		})
		group.Go(func() { f.write(fmt.Sprintf("records/%04d/payload", 2*n+1), filled('P'+byte(n))) })
		group.Go(func() {
			name := fmt.Sprint("new", n)
			_, err := f.dir("records").Mkdir(name, 0o755, me)
			f.must(err)
			for file, text := range map[string]string{"binx.xml": binx, "payload": filled('X' + byte(n)), "record.xml": name} {
				f.write("records/"+name+"/"+file, text)
			}
			f.read("status")
		})
	}
	group.Wait()
	var letters string
	for name := range strings.FieldsSeq(f.list("records")) {
		letters += f.read("records/" + name + "/payload")[:1]
	}
	f.mustEqual(letters, "PQRXYZ")
	if n := f.tree.File().NumRecords(); n != 6 || len(f.tree.Staged()) > 0 {
		t.Errorf("the file has %d records, and %v is staged", n, f.tree.Staged())
	}
}

func TestAnOpenArrayOutlivesTheLastRecord(t *testing.T) {
	f := newFixture(t, "ab")
	array := f.read("npy/0001.npy")
	h := f.begin("npy/0001.npy", array)
	f.must(h.Flush(me))
	f.empty("records/0001")
	f.must(f.dir("records").RemoveDir("0001", me))
	f.mustEqual(f.list("npy"), "0000.npy")
	f.mustEqual(f.drain(h), array)
}

func TestEachPayloadHasASecondOfItsOwn(t *testing.T) {
	f := newFixture(t, strings.Repeat("a", 50))
	seconds := map[int64]string{}
	note := func(path string) {
		second := f.stat(f.node(path)).Modified.Unix()
		if other, isTaken := seconds[second]; isTaken {
			t.Errorf("%s has the time of %s", path, other)
		}
		seconds[second] = path
	}
	for name := range strings.FieldsSeq(f.list("records")) {
		note("records/" + name + "/payload")
	}
	for _, letter := range []byte("bc") {
		f.write("records/0007/payload", filled(letter))
		note("records/0007/payload")
		note("npy/0007.npy")
	}
}

func TestVisitedRecordsAreForgotten(t *testing.T) {
	f := newFixture(t, strings.Repeat("a", 100))
	mode := uint32(0o600)
	f.must(f.node("npy/0007.npy").(Mutable).Change(Change{Mode: &mode}, nil))
	held := f.node("records/0008/payload")
	for name := range strings.FieldsSeq(f.list("records")) {
		f.stat(f.node("records/" + name + "/payload"))
		f.stat(f.node("npy/" + name + ".npy"))
	}
	runtime.GC()
	alive := 0
	for _, d := range f.tree.catalog.visited {
		if d.Value() != nil {
			alive++
		}
	}
	if alive > 10 {
		t.Errorf("%d of 100 directories are still in memory", alive)
	}
	if f.stat(f.node("npy/0007.npy")).Mode&0o777 != mode || f.node("records/0008/payload") != held {
		t.Error("it forgot a change, or a node that is in use")
	}
}

func TestWhereNamesCanBeMade(t *testing.T) {
	f := newFixture(t, "a")
	_, _, err := f.dir("records").Create("payload", os.O_WRONLY, 0o644, me)
	f.mustFail(err, syscall.EPERM)
	for _, dir := range []string{"", "npy", "raw", "records/0000"} {
		_, err = f.dir(dir).Mkdir("sub", 0o755, me)
		f.mustFail(err, syscall.EPERM)
		_, err = f.dir(dir).Mkdir(".~tmp~", 0o755, me)
		f.must(err)
		f.write(dir+"/.~tmp~/payload", filled('z'))
		f.mustFail(f.dir(dir).RemoveDir(".~tmp~", me), syscall.ENOTEMPTY)
	}
	if staged := f.tree.Staged(); len(staged) != 4 {
		t.Errorf("expected four scratch files, found %v", staged)
	}
	f.must(f.dir("records/0000/.~tmp~").Move("payload", f.dir("records/0000"), "payload", false, me))
	f.must(f.dir("records/0000").RemoveDir(".~tmp~", me))
	f.mustEqual(f.read("records/0000/payload"), filled('z'))
	f.mustFail(f.dir("").RemoveDir("raw", me), syscall.EPERM)
	f.mustFail(f.dir("").Unlink("status"), syscall.EPERM)
}

func TestInfoCanBeReadInAnyOrder(t *testing.T) {
	f := newFixture(t, strings.Repeat("a", 100))
	whole, r := f.read("info.json"), f.open("info.json")
	defer r.Close()
	if got := f.stat(f.node("info.json")).Size; got != int64(len(whole)) {
		t.Errorf("it has %d bytes, but its size is %d", len(whole), got)
	}
	for _, offset := range []int{9000, 10, 5000, len(whole) - 3, len(whole) + 5, 0} {
		got, err := io.ReadAll(io.NewSectionReader(r.(io.ReaderAt), int64(offset), 50))
		f.must(err)
		f.mustEqual(string(got), whole[min(offset, len(whole)):min(offset+50, len(whole))])
	}
}
