package fusefs

import (
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
)

const (
	// The first lets NumPy map a file that bypasses the page cache. The second tells which handle truncated one.
	extraCapabilities = fuse.CAP_DIRECT_IO_ALLOW_MMAP | fuse.CAP_ATOMIC_O_TRUNC
	openDirect        = syscall.O_DIRECT
)
