package fusefs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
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
