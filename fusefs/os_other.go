//go:build !linux

package fusefs

// Mounting is for Linux. These let the commands that need no mount build elsewhere.
const (
	extraCapabilities = 0
	openDirect        = 0
)
