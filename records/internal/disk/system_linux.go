package disk

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// StartWriteback sends bytes on their way to the disk. It only gives advice: Sync reports any failure.
func StartWriteback(file *os.File, offset, length int64) {
	const page = 4096
	// Only whole pages, or the next write would wait for its first one.
	_ = unix.SyncFileRange(int(file.Fd()), offset&^(page-1), length&^(page-1), unix.SYNC_FILE_RANGE_WRITE)
}

// streamOut also gives back the pages that have reached the disk, so that a long write reuses a few, and evicts no others.
func streamOut(file *os.File, offset, length int64) {
	const stretch = 16 << 20
	StartWriteback(file, offset, length)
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
			streamOut(target, offset+done, int64(n))
		}
		done += int64(n)
	}
	return done
}

// Refresh makes this host ask the file server about a file. Otherwise it may go by
// a size that it learnt before another host appended, and overwrite that record.
func Refresh(path string) { refresh(unix.AT_FDCWD, path, 0) }

func refreshOpen(file *os.File) { refresh(int(file.Fd()), "", unix.AT_EMPTY_PATH) }

func refresh(dir int, path string, flags int) {
	var stat unix.Statx_t
	_ = unix.Statx(dir, path, flags|unix.AT_STATX_FORCE_SYNC, unix.STATX_BASIC_STATS, &stat) // the stat that follows reports errors
}

// copyAttributes gives a file another's extended attributes, which include its ACL, as far as it is allowed to.
func copyAttributes(from, to string) {
	const maxAttribute = 64 << 10
	names, value := make([]byte, maxAttribute), make([]byte, maxAttribute)
	n, _ := unix.Listxattr(from, names)
	for name := range strings.SplitSeq(string(names[:max(n, 0)]), "\x00") {
		if !strings.HasPrefix(name, "user.") && name != "system.posix_acl_access" {
			continue
		}
		if n, err := unix.Getxattr(from, name, value); err == nil {
			_ = unix.Setxattr(to, name, value[:n], 0)
		}
	}
}
