package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// daemonVariable tells a process that it is the server, and that descriptor 3 leads to its parent.
const daemonVariable = "QIOFS_DAEMON"

// startDaemon runs this command again in a session of its own, and returns what it says of the mount.
func startDaemon() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fromChild, toParent, err := os.Pipe()
	if err != nil {
		return err
	}
	defer fromChild.Close()
	child := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), daemonVariable+"=1"),
		Stderr:     os.Stderr, // until it is ready, since fusermount gives its reasons there
		ExtraFiles: []*os.File{toParent}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = child.Start()
	toParent.Close()
	if err != nil {
		return err
	}
	var outcome exitError
	if json.NewDecoder(fromChild).Decode(&outcome) != nil {
		return fmt.Errorf("the server ended before the mount was ready (%w): run it with -f to see why", child.Wait())
	}
	if outcome.Code == exitOK {
		return nil
	}
	_ = child.Wait() // it has said why it fails
	return outcome
}

type parentPipe struct{ *os.File }

// readinessPipe returns nil unless this process is a daemon.
func readinessPipe() *parentPipe {
	if os.Getenv(daemonVariable) == "" {
		return nil
	}
	os.Unsetenv(daemonVariable)
	syscall.CloseOnExec(3)
	return &parentPipe{os.NewFile(3, "parent")}
}

func (p *parentPipe) tell(err error) {
	// Whoever reads the parent's standard error must not be kept waiting for its end.
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		_ = unix.Dup2(int(null.Fd()), unix.Stderr) // both are open
		null.Close()
	}
	outcome := exitError{Code: exitCode(err)}
	if err != nil {
		outcome.Message = err.Error()
	}
	_ = json.NewEncoder(p).Encode(outcome) // the mount stands even if the parent is gone
	p.Close()
}
