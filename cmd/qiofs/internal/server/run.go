package server

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/console"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/sharing"
	"github.com/qiofs/qiofs/fusefs"
)

// warningSignals are what batch systems send before a time limit, besides those that end a program.
var warningSignals = []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGXCPU, syscall.SIGQUIT}

// Run is mount --run. The command's failure comes before the mount's.
func Run(command, dir, terms string) error {
	use, err := sharing.Join(fusefs.Resolve(dir), terms, func(socket *os.File) error { return StartDaemon(socket) })
	if err != nil {
		return err
	}
	code, err := runCommand(command)
	farewell := use.Leave()
	console.Notes(farewell.Log...)
	for _, line := range farewell.Staged {
		console.Notef("staged: %s", line)
	}
	switch {
	case err != nil:
		return err
	case farewell.Error != "":
		return exit.Errorf(max(code, exit.Failure), "%s: %s", dir, farewell.Error)
	case len(farewell.Staged) > 0:
		return exit.Errorf(max(code, exit.Failure), "%s: unmounted, but not everything is in the file; what was staged stays beside it", dir)
	case code != exit.OK:
		return exit.Error{Code: code}
	}
	return nil
}

// runCommand passes signals on to a shell command, and returns its exit status as a shell would.
func runCommand(command string) (code int, err error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, slices.DeleteFunc(append(console.EndingSignals(), warningSignals...), signal.Ignored)...)
	defer signal.Stop(signals)
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := shell.Start(); err != nil {
		return exit.Failure, err
	}
	ended := make(chan struct{})
	go func() { _ = shell.Wait(); close(ended) }() // ProcessState tells how it ended
	var children []int
	for {
		select {
		case s := <-signals:
			if !isFromKeyboard(s) {
				children = descendantsOf(shell.Process.Pid)
				_ = shell.Process.Signal(s) // it may have just ended
			}
		case <-ended:
			status := shell.ProcessState.Sys().(syscall.WaitStatus)
			if !status.Signaled() {
				return status.ExitStatus(), nil
			}
			endOrphans(children, status.Signal())
			return 128 + int(status.Signal()), nil
		}
	}
}

// isFromKeyboard reports whether the terminal has most likely sent the signal, and so to the command too.
func isFromKeyboard(s os.Signal) bool {
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return (s == syscall.SIGINT || s == syscall.SIGQUIT) && err == nil && int(int32(foreground)) == syscall.Getpgrp()
}

// processState returns a process's state and parent. One that is gone is a zombie.
func processState(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	state = "Z"
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return state, parent
}

func descendantsOf(ancestor int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			_, parent := processState(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	family := []int{ancestor}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family[1:]
}

// endOrphans passes on a signal that killed the shell, which does not do so
// itself, and gives its programs some time to end while they still have the mount.
func endOrphans(pids []int, s syscall.Signal) {
	hasEnded := func(pid int) bool { state, _ := processState(pid); return state == "Z" }
	for _, pid := range pids {
		_ = syscall.Kill(pid, s) // it may have just ended
	}
	for deadline := time.Now().Add(30 * time.Second); len(pids) > 0 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
		pids = slices.DeleteFunc(pids, hasEnded)
	}
}
