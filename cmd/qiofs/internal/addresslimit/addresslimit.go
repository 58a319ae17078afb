// Package addresslimit fits the program to `ulimit -v`, which login nodes with many
// cores often have. Each thread takes address space, and the Go runtime dies when
// there is none left. So under a limit the program starts again, with fewer and smaller threads.
//
// It imports little, so that this happens before other packages allocate, and thereby start threads.
package addresslimit

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

const (
	ample   = 1 << 40
	perCore = 512 << 20
	// In a build with cgo, glibc takes 64 MiB for each thread unless this is 1 from the start.
	arenas = "MALLOC_ARENA_MAX"
)

func init() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= ample {
		return
	}
	cores := min(runtime.GOMAXPROCS(0), int(limit.Cur/perCore)+1)
	if cores == runtime.GOMAXPROCS(0) && os.Getenv(arenas) == "1" {
		return
	}
	self, err := os.Executable()
	if err == nil && os.Setenv(arenas, "1") == nil && os.Setenv("GOMAXPROCS", strconv.Itoa(cores)) == nil {
		_ = syscall.Exec(self, os.Args, os.Environ()) // if it fails, this process may still do
	}
}
