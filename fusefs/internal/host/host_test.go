package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

func TestOnlySignalsThatStopAProgramDecideItsFate(t *testing.T) {
	for name, c := range map[string]struct {
		state, thread, shared, blocked string
		want                           Fate
	}{
		"none":                 {"S", "0", "0", "0", Undisturbed},
		"Go's SIGURG":          {"D", "400000", "0", "0", Undisturbed},
		"SIGPROF and SIGALRM":  {"D", "4000000", "2000", "0", Undisturbed},
		"a handled SIGINT":     {"D", "0", "2", "0", AskedToStop},
		"a blocked SIGTERM":    {"D", "0", "4000", "4000", Undisturbed},
		"an unhandled SIGTERM": {"D", "100", "4000", "0", Killed},
		"a zombie":             {"Z (zombie)", "0", "0", "0", Killed},
	} {
		text := "Name:\tx\nState:\t" + c.state + "\nSigPnd:\t" + c.thread + "\nShdPnd:\t" + c.shared + "\nSigBlk:\t" + c.blocked + "\n"
		if got := status(text).fate(); got != c.want {
			t.Errorf("%s: expected fate %d, found %d", name, c.want, got)
		}
	}
	if got := Caller(0).Fate(); got != Unknown {
		t.Errorf("a hidden caller has fate %d", got)
	}
}

func TestEveryThreadBelongsToThisProcess(t *testing.T) {
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		t.Skip("skipped for want of /proc")
	}
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if got := Caller(id).Process().ID; got != os.Getpid() && !Caller(id).IsGone() {
			t.Errorf("thread %s is in process %d", thread.Name(), got)
		}
	}
	if p := Caller(os.Getpid()).Process(); p != (Process{ID: os.Getpid()}) {
		t.Errorf("found %+v", p)
	}
}

func TestAKilledProcessIsSeenAsKilled(t *testing.T) {
	child := exec.Command("sleep", "600")
	if runtime.GOOS != "linux" || child.Start() != nil {
		t.Skip("skipped for want of Linux and sleep")
	}
	defer child.Wait() //nolint:errcheck // it was killed
	if err := child.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if got := Caller(child.Process.Pid).Fate(); got != Killed {
		t.Errorf("found fate %d", got)
	}
}

func TestResolve(t *testing.T) {
	dir := Resolve(t.TempDir())
	for link, target := range map[string]string{"near": "a/b", "far": dir + "/near/..", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{"near/c": "a/b/c", "far/x/": "a/x", "absent/../y": "y", "loop": "loop"} {
		if got := Resolve(dir + "/" + path); got != dir+"/"+want {
			t.Errorf("%s: expected %s, found %s", path, want, got)
		}
	}
	if got := ResolveOutside(dir+"/near/c", dir+"/a"); got != dir+"/a" {
		t.Errorf("expected to stop at a, found %s", got)
	}
	if !IsWithin("/a/b", "/a") || !IsWithin("/a", "/") || IsWithin("/ab", "/a") {
		t.Error("IsWithin does not go by whole names")
	}
}

func TestOtherMountsAreNotOurs(t *testing.T) {
	for _, dir := range []string{"/", t.TempDir()} {
		if _, found := FindMount(dir); found || IsStale(dir) {
			t.Errorf("%s passes for a qiofs mount", dir)
		}
	}
}

func TestWorkEndsWhenItsCallerIsKilled(t *testing.T) {
	sleeper := exec.Command("sleep", "100")
	if err := sleeper.Start(); err != nil {
		t.Fatal(err)
	}
	ctx, stop := Caller(sleeper.Process.Pid).WhileAlive(t.Context())
	defer stop()
	if ctx.Err() != nil || sleeper.Process.Kill() != nil || sleeper.Wait() == nil {
		t.Fatal("it ended too early")
	}
	<-ctx.Done()
}
