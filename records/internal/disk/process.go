package disk

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A process is what a lock says of its holder: enough for another on the same host to tell if it lives.
type process struct {
	host string
	boot string // changes when the host starts again
	// space is the PID namespace. A pid means nothing in another container.
	space   string
	pid     int
	started string // tells it from a later process with its pid
}

var self = sync.OnceValue(func() process {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, _ := os.Readlink("/proc/self/ns/pid")
	started, _ := startOf(os.Getpid())
	return process{host, string(bytes.TrimSpace(boot)), strings.Trim(space, "pid:[]"), os.Getpid(), started}
})

var locksTaken atomic.Int64

// thisProcess returns a new holder on each call, so that two writers in one process shut each other out too.
func thisProcess() holder { return self().holder(locksTaken.Add(1)) }

func (p process) holder(serial int64) holder {
	return holder(fmt.Sprintf("process,%s,%d,%s,%s,%s,%d", url.PathEscape(p.host), p.pid, p.started, p.space, p.boot, serial))
}

func parseProcess(h holder) (p process, known bool) {
	parts := strings.Split(string(h), ",")
	if len(parts) != 7 || parts[0] != "process" {
		return p, false
	}
	host, hostErr := url.PathUnescape(parts[1])
	pid, pidErr := strconv.Atoi(parts[2])
	return process{host, parts[5], parts[4], pid, parts[3]}, hostErr == nil && pidErr == nil && pid > 0
}

// isDead reports whether the holder is certainly gone. Of another host nothing is certain.
func (h holder) isDead() bool {
	p, known := parseProcess(h)
	switch here := self(); {
	case !known || p.host != here.host:
		return false
	case p.boot != here.boot:
		return p.boot != "" && here.boot != ""
	case p.space != here.space:
		return false
	}
	if started, ended := startOf(p.pid); started != "" {
		return ended || started != p.started
	}
	return errors.Is(syscall.Kill(p.pid, 0), syscall.ESRCH)
}

// startOf returns when a process started, or "" if /proc does not say. One that has
// ended stays there until its parent asks for its status.
func startOf(pid int) (started string, ended bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, threads, startTime = 0, 17, 19
	if len(fields) <= startTime {
		return "", false
	}
	return fields[startTime], fields[state] == "Z" && fields[threads] == "1"
}
