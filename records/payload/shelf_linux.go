package payload

import "golang.org/x/sys/unix"

// preferHugePages spares a fault for each page, and the misses of writing to many places at once.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
