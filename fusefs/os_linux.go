package fusefs

import (
	"errors"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

const (
	// The first lets NumPy map a file. The second tells which handle truncated one.
	extraCapabilities = fuse.CAP_DIRECT_IO_ALLOW_MMAP | fuse.CAP_ATOMIC_O_TRUNC
	lazyUnmount       = unix.MNT_DETACH
	sysOpenat         = unix.SYS_OPENAT
)

// watchProcess returns a function that ends the watch, after waiting a while for the process to end if asked to.
func watchProcess(pid int) func(wait bool) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return func(bool) {}
	}
	return func(wait bool) {
		defer unix.Close(fd)
		// A server that is part of a larger program does not end, so the wait has a limit.
		const milliseconds = 10_000
		for wait {
			_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, milliseconds)
			wait = errors.Is(err, unix.EINTR)
		}
	}
}
