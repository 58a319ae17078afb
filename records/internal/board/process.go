package board

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/records/internal/disk"
)

// A process is named so that others of the same host can see at once whether it lives.
type process struct {
	// Host is the same only where PID means the same: one boot, and one PID namespace.
	Host string `json:"host,omitempty"`
	PID  int    `json:"pid"`
	// Started tells it from a later process with its PID.
	Started string `json:"started,omitempty"`
}

var thisProcess = sync.OnceValue(func() process {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	if bootErr != nil || namespaceErr != nil {
		return process{}
	}
	started, _ := disk.StartOf(os.Getpid())
	return process{strings.TrimSpace(string(boot)) + " " + namespace, os.Getpid(), started}
})

type fate uint8

const (
	unknown fate = iota
	alive
	dead
)

func (p process) fate() fate {
	if p.Host == "" || p.Host != thisProcess().Host || p.PID <= 0 {
		return unknown
	}
	started, ended := disk.StartOf(p.PID)
	switch {
	case started == "" && !errors.Is(syscall.Kill(p.PID, 0), syscall.ESRCH):
		return unknown // /proc may hide other users' processes
	case started == "" || ended || started != p.Started:
		return dead
	}
	return alive
}

// checkGone is asked after a long silence. It is an error if the process is known to live.
func (p process) checkGone() error {
	if p.fate() == alive {
		return fmt.Errorf("process %d of this host has stopped in the middle of its work: let it go on, or end it", p.PID)
	}
	return nil
}
