package survey

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"syscall"
	"time"

	"github.com/qiofs/qiofs/records/internal/archive"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/store"
)

// CheckWritable refuses a path that is an archive, lies in one or is compressed. Its error wraps syscall.EROFS.
func CheckWritable(path string) error { return archive.CheckWritable(path) }

// isOnDisk reports whether a path, which need not exist, is one of the system's, and not in an archive or a pipe.
func isOnDisk(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, syscall.ENOTDIR) && !archive.IsStandardInput(path) && !archive.IsInStandardInput(path)
}

// OpenText opens a file that is read once from its start, such as a manifest. It may be a pipe, or a member of an archive.
func OpenText(path string) (io.ReadCloser, error) {
	if isOnDisk(path) {
		return os.Open(path)
	}
	file, err := archive.New(context.Background()).Stored(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, math.MaxInt64), file}, nil
}

// Ending returns why the archive that a directory is, or lies in, cannot be read to its end. It is nil for any other directory.
func Ending(dir string) error { return archive.New(context.Background()).Ending(dir) }

// Modified returns the time of the last change to a file, a directory or a member of an archive. It is zero if there is none.
func Modified(path string) time.Time {
	info, _ := archive.New(context.Background()).Stat(path)
	return info.Modified
}

// A Version is the identity, size and times of a file.
type Version = disk.Version

// VersionAt returns the version of a file, or of a member of an archive.
func VersionAt(path string) (Version, error) { return archive.New(context.Background()).Version(path) }

// TakesTemporarySpace reports whether an open file was unpacked into a temporary file.
func TakesTemporarySpace(f *store.File) bool {
	names, path, size := archive.New(context.Background()), f.Paths()[0], f.PayloadSize()
	if size <= archive.InMemory || names.Packed(path) != "" {
		return size > archive.InMemory
	}
	peek, _ := names.Peek(path) // what is gone was not compressed
	return peek.IsCompressed
}
