package tests

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// commandMustFail runs qiofs with the words of a line, and checks its exit code and its message.
func commandMustFail(t *testing.T, dir string, code int, line string, phrases ...string) result {
	t.Helper()
	r := try(t, dir, qiofs, strings.Fields(line)...)
	if r.code != code {
		t.Errorf("qiofs %s: expected exit %d, found %d\n%s", line, code, r.code, r.stderr)
	}
	mustSay(t, r.stderr, phrases...)
	return r
}

// commandOutput runs qiofs with the words of a line, which must succeed.
func commandOutput(t *testing.T, dir, line string) string {
	t.Helper()
	return run(t, dir, qiofs, strings.Fields(line)...)
}

// commandOnTerminal returns what a shell command sends to a pseudo-terminal.
func commandOnTerminal(t *testing.T, dir, line string) string {
	t.Helper()
	needPrograms(t, "script")
	return strings.ReplaceAll(try(t, dir, "script", "-qc", line, "/dev/null").stdout, "\r\n", "\n")
}

func commandServerPID(t *testing.T, point string) int {
	t.Helper()
	var control struct{ PID int }
	must(t, json.Unmarshal(read(t, point, ".qiofs"), &control))
	return control.PID
}

// commandStart starts a program whose standard error goes to dir/stderr, and ends it with the test.
func commandStart(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	stderr, err := os.Create(dir + "/stderr")
	must(t, err)
	defer stderr.Close()
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, stderr
	must(t, command.Start())
	t.Cleanup(func() {
		if command.Process.Kill() == nil {
			_ = command.Wait()
		}
	})
	return command
}

func commandExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
