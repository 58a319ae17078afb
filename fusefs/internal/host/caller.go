package host

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Caller is the thread behind a request. 0 is none, or one in another PID namespace.
type Caller int

// read returns a file of the thread's folder in /proc, or nothing if the thread is gone or hidden.
func (c Caller) read(name string) []byte {
	if c == 0 {
		return nil
	}
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", c, name))
	return text
}

// status is the text of /proc/PID/status.
type status []byte

// field returns the value on a line, or "".
func (s status) field(name string) string {
	_, rest, _ := bytes.Cut(s, []byte("\n"+name+":"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(bytes.TrimSpace(line))
}

// processIn returns the process that the thread belongs to.
func (c Caller) processIn(s status) int {
	if process, err := strconv.Atoi(s.field("Tgid")); err == nil {
		return process
	}
	return int(c)
}

// Closing returns the process of a caller that closes a file, and whether a signal is ending it.
func (c Caller) Closing() (process int, killed bool) {
	s := status(c.read("status"))
	// stat blocks during an exec, which also closes files, so read it only for
	// a process that has already given up its memory.
	if len(s) > 0 && s.field("VmSize") == "" {
		const exitCodeField = 52 - 3 // proc(5) counts from 1, and the name ends field 2
		stat := c.read("stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > exitCodeField {
			code, _ := strconv.Atoi(string(fields[exitCodeField]))
			killed = syscall.WaitStatus(code).Signaled()
		}
	}
	return c.processIn(s), killed
}

// call returns the number and arguments of the system call that the thread
// sleeps in. The number is -1 in a page fault, and there is
// none where ptrace is restricted.
func (c Caller) call() []string {
	call := strings.Fields(string(c.read("syscall")))
	for tries := 0; len(call) == 1 && tries < 20; tries++ { // "running": it has yet to sleep
		time.Sleep(100 * time.Microsecond)
		call = strings.Fields(string(c.read("syscall")))
	}
	return call
}

// IsReading reports whether the thread is known to be in read(2) or one of its
// kin. Those can fail with EINTR, while a failed page fault kills with SIGBUS.
func (c Caller) IsReading() bool {
	call := c.call()
	if len(call) == 0 {
		return false
	}
	number, err := strconv.Atoi(call[0])
	return err == nil && slices.Contains(sysReads, number)
}

// A Fate is what signals have in store for a thread that waits.
type Fate uint8

// The signals of timers, profilers and language runtimes leave a thread Undisturbed.
const (
	Unknown     Fate = iota // /proc does not show the thread: it is gone or hidden
	Undisturbed             // it wants its answer
	AskedToStop             // it has yet to handle SIGINT, SIGTERM, SIGHUP or SIGQUIT
	Killed                  // it ends as soon as it has an answer
)

// Fate looks at the signals that wait for the thread.
func (c Caller) Fate() Fate { return status(c.read("status")).fate() }

func (s status) fate() Fate {
	mask := func(name string) uint64 {
		bits, _ := strconv.ParseUint(s.field(name), 16, 64) // a missing line holds no signals
		return bits
	}
	const stopping = 1<<(syscall.SIGINT-1) | 1<<(syscall.SIGTERM-1) | 1<<(syscall.SIGHUP-1) | 1<<(syscall.SIGQUIT-1)
	// The kernel turns any signal that is fatal into SIGKILL for each thread.
	switch pending := (mask("SigPnd") | mask("ShdPnd")) &^ mask("SigBlk"); {
	case len(s) == 0:
		return Unknown
	case pending&(1<<(syscall.SIGKILL-1)) != 0 || strings.HasPrefix(s.field("State"), "Z"):
		return Killed
	case pending&stopping != 0:
		return AskedToStop
	default:
		return Undisturbed
	}
}

// IsGone reports whether the thread has ended.
func (c Caller) IsGone() bool {
	return c != 0 && errors.Is(syscall.Kill(int(c), 0), syscall.ESRCH)
}
