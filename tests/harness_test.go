// Package tests drives the qiofs binary on real mounts, as a user would. The
// server always runs in another process: one can deadlock on its own mount.
package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// qiofs is the binary under test. Its directory is first on PATH.
var qiofs string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func isRaceBuild() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "qiofs-tests-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	qiofs = filepath.Join(dir, "qiofs")
	args := []string{"build", "-o", qiofs}
	if isRaceBuild() {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "../cmd/qiofs")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	os.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	// Proofs go to a cache of the tests' own. Go's build cache, which goes by the same variable, stays where it is.
	if buildCache, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		os.Setenv("GOCACHE", strings.TrimSpace(string(buildCache)))
	}
	os.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache"))
	// A daemon has no standard error, so its races go to files.
	os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+filepath.Join(dir, "race"))
	code := m.Run()
	if races, _ := filepath.Glob(filepath.Join(dir, "race.*")); len(races) > 0 {
		report, _ := os.ReadFile(races[0])
		return fmt.Errorf("qiofs has a data race:\n%s", report)
	}
	if code != 0 {
		return errors.New("tests failed")
	}
	return nil
}

// A result is how a program ended.
type result struct {
	stdout, stderr string
	code           int
}

// try runs a program in dir, and fails the test only if it cannot start or hangs.
func try(t testing.TB, dir, program string, args ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = dir, &stdout, &stderr, 10*time.Second
	command.Env = append(command.Environ(), "LC_ALL=C")
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// run returns the output of a program that must succeed.
func run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	r := try(t, dir, program, args...)
	if r.code != 0 {
		t.Fatalf("%s %s: exit %d\n%s%s", program, strings.Join(args, " "), r.code, r.stdout, r.stderr)
	}
	return r.stdout
}

// sh runs a script, every command of which must succeed.
func sh(t testing.TB, dir, script string) string {
	t.Helper()
	return run(t, dir, "bash", "-euo", "pipefail", "-c", script)
}

// lacking skips a test for want of something on the machine. In CI it fails it.
func lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("skipped for want of %s", what)
}

func needPrograms(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			lacking(t, program)
		}
	}
}

var findPython = sync.OnceValue(func() string {
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import numpy").Run() == nil {
			return python
		}
	}
	return ""
})

// python returns an interpreter that has NumPy.
func python(t testing.TB) string {
	t.Helper()
	if findPython() == "" {
		lacking(t, "Python with NumPy")
	}
	return findPython()
}

// shared returns a path in the folder of other programs' files, which lies
// beside the checkout and is no part of it. Without it the test is skipped.
func shared(t testing.TB, name string) string {
	t.Helper()
	dir, err := filepath.Abs("../../shared")
	if _, statErr := os.Stat(dir); err != nil || statErr != nil {
		t.Skipf("skipped for want of %s, from the folder shared/ beside the checkout", name)
	}
	return filepath.Join(dir, name)
}

var fuseTrouble = sync.OnceValue(func() string {
	if output, _ := exec.Command(qiofs, "demo").CombinedOutput(); bytes.Contains(output, []byte("cannot mount")) {
		return string(output)
	}
	return ""
})

func needFUSE(t testing.TB) {
	t.Helper()
	if trouble := fuseTrouble(); trouble != "" {
		lacking(t, "FUSE:\n"+trouble)
	}
}

// workDir returns a directory for a test that mounts. Whatever is still mounted
// under it when the test ends is unmounted, and must let itself be.
func workDir(t testing.TB) string {
	t.Helper()
	needFUSE(t)
	dir := t.TempDir()
	t.Cleanup(func() {
		for _, point := range mountsUnder(dir) {
			if r := try(t, "/", qiofs, "unmount", "--discard", point); r.code != 0 {
				t.Errorf("a descriptor or a process was left on the mount: %s", r.stderr)
				try(t, "/", "fusermount3", "-uz", point)
			}
		}
	})
	return dir
}

func mountsUnder(dir string) (points []string) {
	table, _ := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); fields[2] == "fuse.qiofs" && strings.HasPrefix(fields[1], dir+"/") {
			points = append(points, strings.NewReplacer(`\040`, " ", `\134`, `\`).Replace(fields[1]))
		}
	}
	slices.Reverse(points)
	return points
}

// mount mounts a file at dir/name, where dir comes from workDir, and returns that path.
func mount(t testing.TB, dir, file, name string, flags ...string) string {
	t.Helper()
	run(t, dir, qiofs, append([]string{"mount", file, name}, flags...)...)
	return filepath.Join(dir, name)
}

func unmount(t testing.TB, point string) {
	t.Helper()
	run(t, "/", qiofs, "unmount", point)
}

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mustSay checks that a text holds each of the phrases.
func mustSay(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("expected %q in:\n%s", phrase, text)
		}
	}
}

// eventually waits for something that the kernel does asynchronously, such as a release.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
