package host

import (
	"bytes"
	"context"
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

// A Process is what the commit rule asks about a caller.
type Process struct {
	ID     int
	Dying  bool // it is ending by a signal, or with a status other than 0
	Copies bool // it is a program that copies files, and may skip their zeros
}

var copiers = strings.Fields("cp mv install dd tar bsdtar cpio rsync")

// Process returns the process that the thread belongs to.
func (c Caller) Process() Process {
	s := status("\n" + string(c.read("status")))
	p := Process{ID: int(c), Copies: slices.Contains(copiers, s.field("Name"))}
	if group, err := strconv.Atoi(s.field("Tgid")); err == nil {
		p.ID = group
	}
	// stat blocks during an exec, which also closes files, so read it only for
	// a process that has already given up its memory.
	if s.field("VmSize") == "" {
		const exitCodeField = 52 - 3 // proc(5) counts from 1, and the name ends field 2
		stat := c.read("stat")
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		p.Dying = len(fields) > exitCodeField && string(fields[exitCodeField]) != "0"
	}
	return p
}

// WhileAlive returns a context that ends if the thread is killed. A signal that
// it handles does not end it, since programs overlook EINTR from close.
func (c Caller) WhileAlive(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		for isAlive := true; isAlive; isAlive = c.Fate() != Killed && !c.IsGone() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	return ctx, cancel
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
