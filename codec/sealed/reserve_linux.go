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
		if errors.Is(err, errors.ErrUnsupported) {
			return writeZeros(file, size)
		}
		if !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("fallocate", err)
		}
	}
}
