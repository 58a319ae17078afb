package tests

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCommandMountRemovesOnlyWhatItMade(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "mkdir mine; ln -s mine link")
	for _, name := range []string{"mnt", "mine", "mine/a/b/", "link"} {
		point := mount(t, dir, "f.scidac", name)
		readMustEqual(t, name, read(t, point, "file.xml"), readFileXML)
		run(t, dir, qiofs, "unmount", name)
		readMustList(t, dir, "f.scidac link mine")
		readMustList(t, dir+"/mine", "")
	}
	readMustEqual(t, "the default directory", commandOutput(t, dir, "mount f.scidac"), "f.scidac.mnt\n")
	run(t, dir, "fusermount3", "-u", "f.scidac.mnt")
	eventually(t, "the directory to go", func() bool { return !commandExists(dir + "/f.scidac.mnt") })
}

func TestCommandMountOddPaths(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	for _, name := range []string{"a b, c", `back\slash,ro`, "-dash", "x - y", "help"} {
		sh(t, dir, fmt.Sprintf("cp -- f.scidac '%s'", name))
		run(t, dir, qiofs, "mount", "--", name, name+".d")
		readMustEqual(t, name, readInfoOf(t, filepath.Join(dir, name+".d")).File, name)
		run(t, dir, qiofs, "unmount", "--", name+".d")
	}
	readMustEqual(t, "mounts left", strings.Join(mountsUnder(dir), " "), "")
}

func TestCommandMountRefusals(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "echo 'BEGIN_HEADER' > nersc; echo 'Dear colleague' > letter; : > empty; mkfifo pipe")
	commandMustFail(t, dir, 1, "mount letter a/mnt", "letter", "not a QIO file", "SciDAC or ILDG")
	commandMustFail(t, dir, 3, "mount nersc a/mnt", "nersc", "END_HEADER")
	commandMustFail(t, dir, 1, "mount empty mnt", "empty")
	commandMustFail(t, dir, 1, "mount pipe mnt", "pipe")
	commandMustFail(t, dir, 1, "mount absent mnt", "absent", "no such file")
	commandMustFail(t, dir, 1, "mount f.scidac mnt --grid 1,4,1,1", "does not divide the lattice 4,6,2,8", "a divisor of 6")
	commandMustFail(t, dir, 1, "mount f.scidac mnt -f --grid 2,2", "one number for each")
	commandMustFail(t, dir, 1, "mount f.scidac nersc", "expected a directory")
	commandMustFail(t, dir, 1, "mount f.scidac .", "would hide", "another directory")
	commandMustFail(t, dir, 1, "mount f.scidac mnt --log-file no/log", "no/log")
	commandMustFail(t, dir, 1, "mount f.scidac mnt --create --dims 2,2", "exists", "--truncate")
	commandMustFail(t, dir, 1, "unmount .", "no qiofs mount", "findmnt")
	readMustList(t, dir, "empty f.scidac letter nersc pipe")
	mount(t, dir, "f.scidac", "mnt")
	if r := commandMustFail(t, dir, 1, "mount f.scidac mnt", "already mounted", "qiofs unmount"); strings.Count(r.stderr, "\n") != 1 {
		t.Errorf("expected one line, found %q", r.stderr)
	}
}

func TestCommandUnmountBusy(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "mnt")
	held, err := os.Open(point + "/file.xml")
	must(t, err)
	commandMustFail(t, dir, 1, "unmount mnt", "busy", "fuser -vm")
	readMustEqual(t, "file.xml", read(t, point, "file.xml"), readFileXML)
	must(t, held.Close())
	unmount(t, point)
}

// commandForeground returns a server of f.scidac at mnt, once it is ready.
func commandForeground(t *testing.T, dir string, wrapper ...string) *exec.Cmd {
	t.Helper()
	server := commandStart(t, dir, "env", append(wrapper, qiofs, "mount", "-f", "f.scidac", "mnt")...)
	eventually(t, "the mount", func() bool { return strings.Contains(string(read(t, dir, "stderr")), "mounted ") })
	return server
}

func TestCommandStaleMount(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	server := commandForeground(t, dir)
	must(t, server.Process.Kill())
	_ = server.Wait()
	commandMustFail(t, dir, 1, "mount f.scidac mnt", "stale", "qiofs unmount "+dir+"/mnt")
	commandOutput(t, dir, "unmount mnt/")
	readMustEqual(t, "file.xml", read(t, mount(t, dir, "f.scidac", "mnt"), "file.xml"), readFileXML)
}

func TestCommandSignalsUnmount(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		server := commandForeground(t, dir)
		must(t, server.Process.Signal(signal))
		must(t, server.Wait())
		readMustList(t, dir, "f.scidac stderr")

		point := mount(t, dir, "f.scidac", "mnt")
		must(t, syscall.Kill(commandServerPID(t, point), signal))
		eventually(t, "the daemon to clean up", func() bool { return !commandExists(point) })
	}
}

func TestCommandSignalLetsReadersFinish(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	server := commandForeground(t, dir)
	held, err := os.Open(dir + "/mnt/records/0000/payload")
	must(t, err)
	defer held.Close()
	must(t, server.Process.Signal(syscall.SIGTERM))
	eventually(t, "the detach", func() bool { return strings.Contains(string(read(t, dir, "stderr")), "next signal") })
	got, err := io.ReadAll(held)
	must(t, err)
	readMustEqual(t, "payload", got, readLexGauge(binary.NativeEndian))

	later := mount(t, dir, "f.scidac", "mnt")
	must(t, server.Process.Signal(syscall.SIGTERM))
	_ = server.Wait()
	readMustEqual(t, "the later mount", read(t, later, "file.xml"), readFileXML)
}

func TestCommandSignalSparesALaterMount(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	server := commandForeground(t, dir)
	held, err := os.Open(dir + "/mnt/file.xml")
	must(t, err)
	defer held.Close()
	run(t, dir, "fusermount3", "-uz", "mnt")
	later := mount(t, dir, "f.scidac", "mnt")
	must(t, server.Process.Signal(syscall.SIGTERM))
	eventually(t, "the signal", func() bool { return strings.Contains(string(read(t, dir, "stderr")), "next signal") })
	must(t, held.Close())
	must(t, server.Wait())
	readMustEqual(t, "the later mount", read(t, later, "file.xml"), readFileXML)
}

func TestCommandNohupIsRespected(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	server := commandForeground(t, dir, "nohup")
	_, status, _ := strings.Cut(string(read(t, fmt.Sprint("/proc/", server.Process.Pid), "status")), "SigIgn:")
	var ignored uint64
	_, err := fmt.Sscanf(status, "%x", &ignored)
	if must(t, err); ignored&(1<<(syscall.SIGHUP-1)) == 0 {
		t.Error("the server no longer ignores SIGHUP")
	}
	unmount(t, dir+"/mnt")
}

func TestCommandMountOptions(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	for n, options := range []string{
		"-o ro,order=even-odd,grid=1,3,1,2,nosuid,x-systemd.automount", "-o grid=1x3x1x2 -o no_verify,byte_order=host --order=even-odd",
	} {
		point := mount(t, dir, "f.scidac", fmt.Sprint(n), strings.Fields(options)...)
		readMustEqual(t, options, read(t, point, "records/0000/payload"), readSplitGauge())
	}
	mustSay(t, string(read(t, mount(t, dir, "f.scidac", "rw", "-o", "rw"), "status")), "writable")
	commandMustFail(t, dir, 2, "mount f.scidac mnt -o colour=red", `no mount option "colour=red"`)
	commandMustFail(t, dir, 2, "mount f.scidac mnt -o grid", "needs a value")
	commandMustFail(t, dir, 2, "mount new mnt -o ro,create,dims=2x2", "read-only")
}

func TestCommandLogFile(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "echo earlier > log")
	unmount(t, mount(t, dir, "f.scidac", "mnt", "--log-file", "log"))
	mustSay(t, string(read(t, dir, "log")), "earlier\n", "mounted f.scidac at mnt\n", "unmounted mnt\n")
}

func TestCommandStatfsIsThatOfTheDisk(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	point := mount(t, dir, "f.scidac", "mnt")
	readMustEqual(t, "block size, blocks and longest name", run(t, point, "stat", "-fc", "%S %b %l", "."), run(t, dir, "stat", "-fc", "%S %b %l", "."))
}

func TestCommandDemo(t *testing.T) {
	dir := workDir(t)
	mustSay(t, run(t, dir, "env", "TMPDIR="+dir, qiofs, "demo"), "$ qiofs mount", "$ cp -r", "3 of 3 records verified")
	readMustList(t, dir, "")
	output := run(t, dir, "env", "TMPDIR="+dir, qiofs, "demo", "--keep")
	_, cleanUp, _ := strings.Cut(output, "When you have done: ")
	if points := mountsUnder(dir); len(points) != 1 {
		t.Fatalf("expected one mount, found %q", points)
	}
	readMustList(t, mountsUnder(dir)[0]+"/records", "0000 0001 mine")
	sh(t, dir, cleanUp)
	readMustList(t, dir, "")
}

func TestCommandDiscardOfAReadOnlyMountKeepsStagedFiles(t *testing.T) {
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "mkdir f.scidac.staged; echo 'the only copy' > f.scidac.staged/file.xml")
	run(t, dir, qiofs, "unmount", "--discard", mount(t, dir, "f.scidac", "mnt"))
	readMustList(t, dir+"/f.scidac.staged", "file.xml")
}

func TestCommandMountTakesTheOptionsOfAnyFileSystem(t *testing.T) {
	t.Parallel()
	needPrograms(t, "findmnt")
	dir := readWithFixture(t, workDir(t))
	r := try(t, dir, qiofs, "f.scidac", "mnt", "-snv", "-o", `rw,noexec,sync,uid=12,gid=34,context="u:r:t:s0:c1,c2",colour=red,writable`, "-t", "fuse.qiofs")
	if _, err := os.Stat("/sys/fs/selinux/enforce"); err == nil {
		t.Skip("this label means nothing to a real SELinux")
	}
	readMustEqual(t, r.stderr, r.stdout, "mounted f.scidac at mnt\n")
	mustSay(t, r.stderr, `no mount option "colour=red"`, "context has no effect")
	mustSay(t, run(t, dir, "findmnt", "-no", "OPTIONS", dir+"/mnt"), "noexec", "sync")
	readMustEqual(t, "owners", run(t, dir, "stat", "-c", "%u %g", "mnt", "mnt/records/0000/payload"), "12 34\n12 34\n")
	sh(t, dir, "cp -r mnt/records/0000 mnt/records/mine; cmp mnt/records/{0000,mine}/payload")
	mustSay(t, sh(t, dir, "printf '#!/bin/sh\n' > mnt/run; chmod +x mnt/run; ! mnt/run 2>&1"), "Permission denied")

	run(t, dir, qiofs, "f.scidac", "fake", "-f", "-o", "ro")
	readMustList(t, dir, "f.scidac f.scidac.staged mnt")
	commandMustFail(t, dir, 2, "mount f.scidac other -o uid=me", "uid=me", "expected a number")
}

func TestCommandAutoUnmountClearsUpAfterAKill(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	unmount(t, mount(t, dir, "f.scidac", "mnt", "-o", "auto_unmount"))
	point := mount(t, dir, "f.scidac", "mnt", "-o", "auto_unmount")
	must(t, syscall.Kill(commandServerPID(t, point), syscall.SIGKILL))
	eventually(t, "the mount to go", func() bool { return len(mountsUnder(dir)) == 0 })
}

func TestCommandNewMountAppearsOnceAndWhole(t *testing.T) {
	t.Parallel()
	dir := workDir(t)
	for n := range 10 {
		server := commandStart(t, dir, qiofs, "mount", "-f", "--create", "--dims", "2,2", fmt.Sprint(n), "mnt")
		for deadline := time.Now().Add(time.Minute); len(mountsUnder(dir)) == 0 && time.Now().Before(deadline); {
			runtime.Gosched() // a pause would miss a mount that comes and goes
		}
		if !commandExists(dir + "/mnt/records") {
			t.Fatalf("the mount is not whole: %s", read(t, dir, "stderr"))
		}
		must(t, server.Process.Signal(syscall.SIGTERM))
		must(t, server.Wait())
	}
}

func TestCommandMountSaysWhatHasNoEffect(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	for n, flags := range [][]string{{"--precision", "32"}, {"--precision", "32", "--rw"}} {
		r := try(t, dir, qiofs, append([]string{"mount", "f.scidac", fmt.Sprint(n)}, flags...)...)
		mustSay(t, r.stderr, "precision", "no effect")
	}
	mustSay(t, try(t, dir, qiofs, "mount", "plane", "--create", "--dims", "2,2", "--ildg").stderr, "--ildg", "no effect")
	for _, line := range []string{"mount f.scidac quiet", "mount new --create --dims 2,2,2,2 --ildg"} {
		if r := try(t, dir, qiofs, strings.Fields(line)...); r.code != 0 || r.stderr != "" {
			t.Errorf("%s says %q", line, r.stderr)
		}
	}
}

func TestCommandCatSaysWhatIsAmiss(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "head -c -300 f.scidac > cut")
	sh(t, dir, "mkdir many; cp f.scidac many")
	mustSay(t, try(t, dir, qiofs, "mount", "many", "--dims", "2,2").stderr, "--dims", "no effect")
	mustSay(t, try(t, dir, qiofs, "mount", "cut").stderr, "cut", "byte")
	mustSay(t, try(t, dir, qiofs, "cat", "f.scidac", "file.xml", "--dims", "2,2").stderr, "--dims has no effect")
	r := try(t, dir, qiofs, "cat", "cut", "file.xml")
	readMustEqual(t, "an intact part", r.stdout, readFileXML)
	mustSay(t, r.stderr, "ends early")
	commandMustFail(t, dir, 3, "cat cut records/2/payload", "ends early", "records/2/payload")
}

func TestCommandMountTellsOfLeftoversAndOfAReplacedFile(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "mkdir f.scidac.staged; echo 'the only copy' > f.scidac.staged/file.xml")
	commandMustFail(t, dir, 1, "mount f.scidac f.scidac.staged --rw", "would hide")
	reader := mount(t, dir, "f.scidac", "reader")
	mustSay(t, try(t, dir, qiofs, "mount", "f.scidac", "mnt", "--rw").stderr, "an earlier mount left staged files")
	sh(t, dir, "rm -r mnt/records/0001")
	mustSay(t, string(read(t, reader, "status")), "3 records", "replaced or removed the file")
}

func TestCommandReadOnlyFromMountOverrulesFstab(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	run(t, dir, qiofs, "f.scidac", "mnt", "-o", "ro,writable")
	mustSay(t, string(read(t, dir, "mnt/status")), "read-only")
}

func TestCommandServerWorksUnderALimitOnAddressSpace(t *testing.T) {
	t.Parallel()
	if isRaceBuild() {
		t.Skip("the race detector needs more address space")
	}
	dir := readWithFixture(t, workDir(t))
	sh(t, dir, "ulimit -v 4000000; qiofs mount f.scidac mnt; qiofs cat f.scidac records/0/payload | cmp - mnt/records/0000/payload")
	pid := commandServerPID(t, filepath.Join(dir, "mnt"))
	mustSay(t, string(read(t, fmt.Sprint("/proc/", pid), "environ")), "MALLOC_ARENA_MAX=1")
}

func TestCommandDiscardSparesAnotherWritersFiles(t *testing.T) {
	t.Parallel()
	dir := readWithFixture(t, workDir(t))
	pid := commandServerPID(t, mount(t, dir, "f.scidac", "stale", "--rw"))
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	eventually(t, "the lock to go", func() bool { return try(t, dir, qiofs, "mount", "f.scidac", "live", "--rw").code == 0 })
	sh(t, dir, "echo precious > live/note")
	commandMustFail(t, dir, 1, "unmount --discard stale", "nothing was discarded")
	mustSay(t, sh(t, dir, "grep -rh precious f.scidac.staged"), "precious")
}
