package adapter

import (
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
)

const openDirect = syscall.O_DIRECT

func capabilities(writable bool) uint64 {
	if writable {
		// This tells which handle truncated a file. A file that is open for writing bypasses the page
		// cache, so without the other capability the kernel refuses to map it shared. A mapping is
		// written back in whole pages at any time, and nothing would tell when it is complete.
		return fuse.CAP_ATOMIC_O_TRUNC
	}
	return fuse.CAP_DIRECT_IO_ALLOW_MMAP // for np.memmap of a file that bypasses the page cache
}
