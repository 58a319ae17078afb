package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)

// hydraPort tells one run of MPICH's mpiexec from the next, which no variable does.
// Its agent on each host is an ancestor of the process, and has mpiexec's address
// among its arguments. Without /proc the result is "".
func hydraPort(pid int) string {
	const portOption = "control-port"
	for pid > 1 {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		args := strings.Split(string(line), "\x00")
		if at := slices.Index(args[:len(args)-1], "--"+portOption); at > 0 && filepath.Base(args[0]) == "hydra_pmi_proxy" {
			return "mpiexec at " + args[at+1]
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		parent := parentLine.FindSubmatch(status)
		if parent == nil {
			break
		}
		pid, _ = strconv.Atoi(string(parent[1]))
	}
	return ""
}
