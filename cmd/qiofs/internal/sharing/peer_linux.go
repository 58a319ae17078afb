package sharing

import (
	"net"
	"os"
	"syscall"
)

// isOwnUser reports whether the other end belongs to this user. An abstract socket has no permissions.
func isOwnUser(conn *net.UnixConn) (is bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
			is = err == nil && int(peer.Uid) == os.Geteuid()
		})
	}
	return is
}
