package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records"
)

// readLargeExtents give a gauge field of 18 MiB, which is large enough to get a proof.
var readLargeExtents = lattice.Extents{8, 16, 16, 16}

func readLargeGauge() []byte {
	return readGauge(readRanks(readLargeExtents, lattice.Extents{1, 1, 1, 1}, true), binary.NativeEndian)
}

// readMap maps a file as np.memmap does, until the test ends.
func readMap(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	info, err := file.Stat()
	must(t, err)
	mapping, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	must(t, err)
	t.Cleanup(func() { must(t, syscall.Munmap(mapping)) })
	return mapping
}

// readCachedPages has a 1 for each page of a mapping that is in the page cache.
func readCachedPages(t *testing.T, mapping []byte) []byte {
	t.Helper()
	pages := make([]byte, (len(mapping)-1)/os.Getpagesize()+1)
	if _, _, errno := syscall.Syscall(syscall.SYS_MINCORE, uintptr(unsafe.Pointer(&mapping[0])), uintptr(len(mapping)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		t.Fatal(errno)
	}
	return pages
}

func TestReadLeavesAPayloadInThePageCache(t *testing.T) {
	t.Parallel()
	dir, want := readWithFixture(t, workDir(t)), readLexGauge(binary.NativeEndian)
	for name, flags := range map[string][]string{"ro": nil, "rw": {"--rw"}} {
		payload := mount(t, dir, "f.scidac", name, flags...) + "/records/0000/payload"
		readMustEqual(t, name+": a read", read(t, payload), want)
		mapping := readMap(t, payload)
		if !bytes.Contains(readCachedPages(t, mapping), []byte{1}) {
			t.Errorf("%s: no page is cached", name)
		}
		readMustEqual(t, name+": a mapping", mapping, want)
	}
}

func TestReadDirectCachesNothing(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	file, err := os.Open(mount(t, dir, "f.scidac", "mnt", "--direct") + "/records/0000/payload")
	must(t, err)
	defer file.Close()
	want := readLexGauge(binary.NativeEndian)
	mapping, err := syscall.Mmap(int(file.Fd()), 0, len(want), syscall.PROT_READ, syscall.MAP_PRIVATE)
	must(t, err)
	defer syscall.Munmap(mapping) //nolint:errcheck // the unmount tells if it failed
	readMustEqual(t, "payload", read(t, file.Name()), want)
	if bytes.Contains(readCachedPages(t, mapping), []byte{1}) {
		t.Error("a page was cached")
	}
}

func TestReadSlicesAtOnce(t *testing.T) {
	t.Parallel()
	dir, want := workDir(t), readLargeGauge()
	readFixture(t, dir+"/good", readLargeExtents, records.Packaging{})
	readSpoil(t, dir, "good", "bad")
	for _, name := range []string{"good", "bad"} {
		payload := mount(t, dir, name, name+".d", "--order", "even-odd") + "/records/0000/payload"
		const hosts = 2
		got, failures := make([]byte, len(want)), make([]error, hosts)
		var readers sync.WaitGroup
		for n := range hosts {
			readers.Go(func() {
				file, err := os.Open(payload)
				if err == nil {
					defer file.Close()
					_, err = file.ReadAt(got[n*len(got)/hosts:][:len(got)/hosts], int64(n*len(got)/hosts))
				}
				failures[n] = err
			})
		}
		readers.Wait()
		if name == "good" && (failures[0] != nil || failures[1] != nil || !bytes.Equal(got, want)) || name == "bad" && (failures[0] == nil || failures[1] == nil) {
			t.Errorf("%s: the readers got %v", name, failures)
		}
	}
}

func TestReadNewContentsGetANewInode(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	payload := mount(t, dir, "f.scidac", "mnt", "--rw") + "/records/0000/payload"
	before, after := readLexGauge(binary.NativeEndian), readSplitGauge()
	old := readMap(t, payload)
	readMustEqual(t, "the first page", old[:4096], before[:4096])
	oldInode := run(t, dir, "stat", "-c%i", payload)
	must(t, os.WriteFile(payload, after, 0o644))
	now := readMap(t, payload)
	readMustEqual(t, "the mapping from before the commit", old, before)
	readMustEqual(t, "the mapping from after it", now, after)
	if run(t, dir, "stat", "-c%i", payload) == oldInode {
		t.Error("the inode number is the same")
	}
}

// readEndless makes a sparse file whose one record takes minutes to verify.
func readEndless(t *testing.T, path string) {
	const size = 256 * 256 * 256 * 4096 * 4
	readWriteFrames(t, path,
		readFrame{"scidac-private-file-xml", "<scidacFile><version>1.1</version><spacetime>4</spacetime><dims>256 256 256 4096</dims><volfmt>0</volfmt></scidacFile>"},
		readFrame{"scidac-file-xml", "<f/>"},
		readFrame{"scidac-private-record-xml", "<scidacRecord><version>1.1</version><date>today</date><recordtype>0</recordtype><datatype>QDP_F_Real</datatype>" +
			"<precision>F</precision><typesize>4</typesize><datacount>1</datacount></scidacRecord>"},
		readFrame{"scidac-record-xml", "<r/>"}, readFrame{"scidac-binary-data", ""})
	head := read(t, path)
	binary.BigEndian.PutUint64(head[len(head)-136:], uint64(size))
	readWriteFrames(t, path, readFrame{"scidac-checksum", "<scidacChecksum><version>1.0</version><suma>1</suma><sumb>1</sumb></scidacChecksum>"})
	tail := read(t, path)
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	_, err = file.Write(head)
	must(t, err)
	if _, err := file.WriteAt(tail, int64(len(head))+size); err != nil {
		t.Skipf("skipped for want of large sparse files: %v", err)
	}
}

func TestReadWaitingForAVerdictCanBeInterrupted(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	readEndless(t, dir+"/endless")
	for name, flags := range map[string][]string{"cached": nil, "direct": {"--direct"}} {
		point := mount(t, dir, "endless", name, flags...)
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
			// The profiler's signals go on all the while. Unlike os.open, libc's open does not try again after one.
			reader := exec.Command(python(t), "-c", `
import ctypes as c, os, signal, sys
signal.signal(signal.SIGINT, lambda *_: os._exit(7))
signal.signal(signal.SIGALRM, lambda *_: None)
path, libc_open = sys.argv[1].encode(), c.CDLL(None).open
signal.setitimer(signal.ITIMER_REAL, .01, .01)
libc_open(path, 0)
for _ in range(1000): pass`, point+"/records/0000/payload")
			must(t, reader.Start())
			ended := make(chan struct{})
			go func() { _ = reader.Wait(); close(ended) }()
			status := fmt.Sprint("/proc/", reader.Process.Pid, "/status")
			eventually(t, "a signal to wait behind the open", func() bool {
				text, err := os.ReadFile(status)
				wait, _ := os.ReadFile(fmt.Sprint("/proc/", reader.Process.Pid, "/stat"))
				return err != nil || strings.Contains(string(text), "ShdPnd:\t0000000000002000") && strings.Contains(string(wait), ") D ")
			})
			select {
			case <-ended:
			case <-time.After(150 * time.Millisecond): // long enough for the server to look at the signals
				_ = reader.Process.Signal(signal)
				<-ended
			}
			if code := reader.ProcessState.ExitCode(); signal == syscall.SIGINT && code != 7 || signal == syscall.SIGKILL && code != -1 {
				t.Errorf("%s: after %v the reader ended with %v", name, signal, reader.ProcessState)
			}
		}
		if status := string(read(t, point, "status")); strings.Contains(status, "rror") {
			t.Errorf("an interruption counts as an error:\n%s", status)
		}
		eventually(t, "the unmount", func() bool { return try(t, dir, qiofs, "unmount", point).code == 0 })
	}
}
