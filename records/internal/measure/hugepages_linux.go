package measure

import "golang.org/x/sys/unix"

// preferHugePages spares a large buffer most of its page faults. It is only advice.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
