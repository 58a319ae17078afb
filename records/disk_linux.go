package records

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriteback(file *os.File, offset, length int64) {
	// Only whole pages, or the next write would wait for its first one. Sync reports any failure.
	const page = 4096
	_ = unix.SyncFileRange(int(file.Fd()), offset&^(page-1), length&^(page-1), unix.SYNC_FILE_RANGE_WRITE)
}
