package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A Version is the identity, size and times of a file. Any write gives a new one.
type Version struct {
	device, inode uint64
	offset        int64 // of a part of the file, such as a member of an archive
	Size          int64
	// A program can set the first time back, but not the second.
	modified, changed unix.Timespec
}

// VersionAt returns the version of the file that a path leads to.
func VersionAt(path string) (Version, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Version{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return versionFrom(&stat), nil
}

// versionOf returns the version of an open file.
func versionOf(file *os.File) (Version, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &stat); err != nil {
		return Version{}, &fs.PathError{Op: "stat", Path: file.Name(), Err: err}
	}
	return versionFrom(&stat), nil
}

func versionFrom(stat *unix.Stat_t) Version {
	return Version{uint64(stat.Dev), stat.Ino, 0, stat.Size, stat.Mtim, stat.Ctim} //nolint:unconvert // Dev is narrower on macOS
}

// SameFile reports whether both are versions of one file.
func (v Version) SameFile(other Version) bool {
	return v.device == other.device && v.inode == other.inode && v.offset == other.offset
}

// Part returns the version of size bytes that lie at offset in the file, or come from there.
func (v Version) Part(offset, size int64) Version {
	v.offset, v.Size = v.offset+offset, size
	return v
}

// rewrittenSince tells a write from a rename, a link or a change of mode.
func (v Version) rewrittenSince(old Version) bool {
	return v.Size != old.Size || v.modified != old.modified
}

// Identity is the same for all versions of one file, or of one part of a file.
func (v Version) Identity() Version {
	return Version{device: v.device, inode: v.inode, offset: v.offset}
}
