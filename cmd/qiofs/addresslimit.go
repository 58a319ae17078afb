package main

import (
	"os"
	"runtime"
	"syscall"
)

// fitAddressLimit prepares for `ulimit -v`, which login nodes with many cores often have.
// Each thread takes address space, and the Go runtime dies when there is none left.
func fitAddressLimit() {
	const ample, perCore = 1 << 40, 512 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= ample {
		return
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), int(limit.Cur/perCore)+1))
	// A build with cgo has glibc, which takes 64 MiB for each thread unless it was started with this variable.
	const arenas = "MALLOC_ARENA_MAX"
	if self, err := os.Executable(); err == nil && os.Getenv(arenas) != "1" && os.Setenv(arenas, "1") == nil {
		_ = syscall.Exec(self, os.Args, os.Environ()) // if it fails, this process may still do
	}
}
