package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback only gives advice: Sync reports any failure.
func startWriteback(file *os.File, offset, length int64) {
	const page, stretch = 4096, 16 << 20
	// Only whole pages, or the next write would wait for its first one.
	_ = unix.SyncFileRange(int(file.Fd()), offset&^(page-1), length&^(page-1), unix.SYNC_FILE_RANGE_WRITE)
	// Pages that have reached the disk are given back, so that a long write reuses a few, and evicts no others.
	if passed := (offset + length) / stretch; passed > offset/stretch && passed >= 3 {
		_ = unix.Fadvise(int(file.Fd()), (passed-3)*stretch, 2*stretch, unix.FADV_DONTNEED)
	}
}

// copyInKernel returns how many bytes copy_file_range copied.
func copyInKernel(target, source *os.File, from, length, offset int64) (done int64) {
	const step = 8 << 20
	for done < length {
		in, out := from+done, offset+done
		n, err := unix.CopyFileRange(int(source.Fd()), &in, int(target.Fd()), &out, int(min(length-done, step)), 0)
		if err != nil || n == 0 {
			break
		}
		if n >= largeWrite {
			startWriteback(target, offset+done, int64(n))
		}
		done += int64(n)
	}
	return done
}
