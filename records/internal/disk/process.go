package disk

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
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

// hasEnded is not certain of a process on another host, or in another container.
func (p process) hasEnded() (ended, certain bool) {
	switch here := self(); {
	case p.host != here.host:
		return false, false
	case p.boot != here.boot:
		return true, p.boot != "" && here.boot != ""
	case p.space != here.space:
		return false, false
	}
	if started, ended := startOf(p.pid); started != "" {
		return ended || started != p.started, true
	}
	return errors.Is(syscall.Kill(p.pid, 0), syscall.ESRCH), true
}

// flockReach names those who see one another's flocks in a directory: all the clients of an NFS or
// Lustre server that keeps the locks, or else this host's users of one mount. It is "" if that is unknown.
func flockReach(dir string) string {
	var stat unix.Stat_t
	if unix.Stat(dir, &stat) != nil || self().boot == "" {
		return ""
	}
	device := uint64(stat.Dev) //nolint:unconvert // its type depends on the system
	mounts, _ := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		found := unix.Mkdev(uint32(m.Major), uint32(m.Minor)) == device
		return !found, found
	})
	if len(mounts) > 0 && serverKeepsLocks(mounts[0].FSType, mounts[0].VFSOptions) {
		return mounts[0].Source + "\n"
	}
	return fmt.Sprintln(self().boot, device)
}

func serverKeepsLocks(system, options string) bool {
	needed := map[string]string{"nfs": "local_lock=none", "nfs4": "local_lock=none", "lustre": "flock"}[system]
	return needed != "" && slices.Contains(strings.Split(options, ","), needed)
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
