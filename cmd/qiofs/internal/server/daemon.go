package server

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/qiofs/qiofs/cmd/qiofs/internal/exit"
	"github.com/qiofs/qiofs/cmd/qiofs/internal/sharing"
	"golang.org/x/sys/unix"
)

// daemonVariable tells a process that it is the server, and which descriptor leads to its parent.
// Under --run the next descriptor is the socket of the mount's users.
const daemonVariable = "QIOFS_DAEMON"

// StartDaemon runs this command again in a session of its own, and returns what it says of the mount.
func StartDaemon(more ...*os.File) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fromChild, toParent, err := os.Pipe()
	if err != nil {
		return err
	}
	defer fromChild.Close()
	var files []*os.File // from descriptor 3 on
	for _, fd := range inheritedDescriptors() {
		if isNamedInArguments(fd) {
			files = append(files, make([]*os.File, fd-3-len(files))...)
			files = append(files, inheritedFile(fd))
		}
	}
	child := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), fmt.Sprint(daemonVariable, "=", 3+len(files))),
		Stderr:     os.Stderr, // until it is ready, since fusermount gives its reasons there
		ExtraFiles: slices.Concat(files, []*os.File{toParent}, more), SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if slices.Contains(os.Args, "-") { // it mounts standard input
		child.Stdin = os.Stdin
	}
	err = child.Start()
	toParent.Close()
	if err != nil {
		return err
	}
	var outcome exit.Error
	if json.NewDecoder(fromChild).Decode(&outcome) != nil {
		return fmt.Errorf("the server ended before the mount was ready (%w): run it with -f to see why", child.Wait())
	}
	if outcome.Code == exit.OK {
		return nil
	}
	_ = child.Wait() // it has said why it fails
	return outcome
}

// inheritedDescriptors returns those past standard error, in order. Go marks its own to be closed by an exec.
func inheritedDescriptors() (fds []int) {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc there are no mounts either
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			fds = append(fds, fd)
		}
	}
	slices.Sort(fds)
	return fds
}

// inheritedFile is a duplicate, so that the descriptor itself outlives it.
func inheritedFile(fd int) *os.File {
	duplicate, _ := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) // a failure gives nil, which is passed as closed
	return os.NewFile(uintptr(duplicate), "inherited")
}

func isNamedInArguments(fd int) bool {
	return slices.ContainsFunc(os.Args, regexp.MustCompile(fmt.Sprintf(`/(dev|proc/self)/fd/%d\b`, fd)).MatchString)
}

// closeInherited is for a server, which outlives its starter. A launcher such as
// MPICH's mpiexec waits until the pipes and sockets that it handed down are closed.
func closeInherited() {
	for _, fd := range inheritedDescriptors() {
		if !isNamedInArguments(fd) {
			unix.Close(fd)
		}
	}
}

// A Daemon is this process, as started by StartDaemon.
type Daemon struct{ toParent *os.File }

// ThisDaemon returns nil unless this process is one.
func ThisDaemon() *Daemon {
	fd, err := strconv.Atoi(os.Getenv(daemonVariable))
	if err != nil {
		return nil
	}
	os.Unsetenv(daemonVariable)
	syscall.CloseOnExec(fd)
	return &Daemon{os.NewFile(uintptr(fd), "parent")}
}

// Serve serves a mount, and tells the parent how mounting went. With terms, it serves the users that [Run] brings.
func (d *Daemon) Serve(s *Service, terms string) (err error) {
	if terms != "" {
		s.Options.System.AutoUnmount = true
		if s.users, err = sharing.NewUsers(os.NewFile(d.toParent.Fd()+1, "users"), terms); err != nil {
			return err
		}
	}
	return s.Serve(d.tell)
}

func (d *Daemon) tell(err error) {
	// Whoever reads the parent's standard error must not be kept waiting for its end.
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		_ = unix.Dup2(int(null.Fd()), unix.Stderr) // both are open
		null.Close()
	}
	outcome := exit.Error{Code: exit.Code(err)}
	if err != nil {
		outcome.Message = err.Error()
	}
	_ = json.NewEncoder(d.toParent).Encode(outcome) // the mount stands even if the parent is gone
	d.toParent.Close()
}
