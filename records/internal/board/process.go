package board

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
)

// A process is named so that others of the same host can see at once that it has died.
type process struct {
	// Host is the same only where PID means the same: one boot, and one PID namespace.
	Host string `json:"host,omitempty"`
	PID  int    `json:"pid"`
}

var thisProcess = sync.OnceValue(func() process {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	if bootErr != nil || namespaceErr != nil {
		return process{}
	}
	return process{strings.TrimSpace(string(boot)) + " " + namespace, os.Getpid()}
})

// isDead is false wherever this host cannot know.
func (p process) isDead() bool {
	if p.Host == "" || p.Host != thisProcess().Host || p.PID <= 0 {
		return false
	}
	if errors.Is(syscall.Kill(p.PID, 0), syscall.ESRCH) {
		return true
	}
	// A dead process lingers as a zombie until its parent asks after it.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID))
	return bytes.Contains(status, []byte("\nState:\tZ")) && bytes.Contains(status, []byte("\nThreads:\t1\n"))
}
