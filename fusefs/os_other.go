//go:build !linux

package fusefs

// Mounting is for Linux. These let the commands that need no mount build elsewhere.
const (
	extraCapabilities = 0
	lazyUnmount       = 0
	sysOpenat         = -1
)

func watchProcess(int) func(wait bool) { return func(bool) {} }
