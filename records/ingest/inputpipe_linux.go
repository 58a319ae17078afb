package ingest

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets a pipe hold 1 MiB in place of 64 KiB, so that its two ends wait
// for each other less often. Where that is refused, it is only slower.
func widenPipe(file *os.File) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) })
	}
}
