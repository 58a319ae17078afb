package fusefs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A caller is the thread behind a request. 0 is none, or one in another PID namespace.
type caller int

// read returns nothing if the thread is gone or hidden.
func (c caller) read(name string) []byte {
	if c == 0 {
		return nil
	}
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", c, name))
	return text
}

// process returns the caller's thread group.
func (c caller) process() int { return c.processIn(c.read("status")) }

func (c caller) processIn(status []byte) int {
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:\t"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	if group, err := strconv.Atoi(string(line)); err == nil {
		return group
	}
	return int(c)
}

// closing returns the thread group of a caller that closes a file, and whether a signal is ending it.
func (c caller) closing() (process int, killed bool) {
	status := c.read("status")
	// stat blocks during an exec, which also closes files, so read it only for
	// a process that has already given up its memory.
	if len(status) > 0 && !bytes.Contains(status, []byte("\nVmSize:")) {
		const exitCodeField = 52 - 3
		stat := c.read("stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > exitCodeField {
			code, _ := strconv.Atoi(string(fields[exitCodeField]))
			killed = syscall.WaitStatus(code).Signaled()
		}
	}
	return c.processIn(status), killed
}

// createsExclusively reports whether a lookup is part of an open with O_EXCL, which FUSE does not tell.
func (c caller) createsExclusively() bool {
	call := strings.Fields(string(c.read("syscall")))
	for tries := 0; len(call) == 1 && tries < 20; tries++ { // "running": it has yet to sleep
		time.Sleep(100 * time.Microsecond)
		call = strings.Fields(string(c.read("syscall")))
	}
	if len(call) < 4 {
		// Where ptrace is restricted, go by the two programs that are known to do it.
		program := strings.TrimSpace(string(c.read("comm")))
		return program == "cp" || program == "mv"
	}
	flags, _ := strconv.ParseUint(call[3], 0, 64)
	return call[0] == strconv.Itoa(sysOpenat) && flags&syscall.O_EXCL != 0
}
