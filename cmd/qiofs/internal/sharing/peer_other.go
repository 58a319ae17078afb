//go:build !linux

package sharing

import "net"

// Mounting is for Linux.
func isOwnUser(*net.UnixConn) bool { return false }
