package sealed

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve gives an empty file size bytes of real blocks, so that a full disk
// shows now and not in a write to the mapping.
func reserve(file *os.File, size int64) error {
	for {
		err := unix.Fallocate(int(file.Fd()), 0, 0, size)
		// Some file systems say EINVAL when they mean that they have no such call.
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) {
			return writeZeros(file, size)
		}
		if !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("fallocate", err)
		}
	}
}
