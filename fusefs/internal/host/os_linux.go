package host

import (
	"errors"

	"golang.org/x/sys/unix"
)

const lazyUnmount = unix.MNT_DETACH

// A Watch waits for the end of a process that is not a child. It holds on to
// that process, so another that is given the same number does not fool it.
type Watch struct{ fd int }

// WatchProcess returns a Watch, which must be closed. Before Linux 5.3 it does not wait.
func WatchProcess(pid int) Watch {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return Watch{-1}
	}
	return Watch{fd}
}

// Wait returns once the process has ended, or after ten seconds: a server that
// is part of a larger program does not end with its mount.
func (w Watch) Wait() {
	const milliseconds = 10_000
	for again := w.fd >= 0; again; {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, milliseconds)
		again = errors.Is(err, unix.EINTR)
	}
}

// Close ends the watch.
func (w Watch) Close() {
	if w.fd >= 0 {
		unix.Close(w.fd)
	}
}
