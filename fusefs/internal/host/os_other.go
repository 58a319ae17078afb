//go:build !linux

package host

// Mounting is for Linux. These let the commands that need no mount build elsewhere.
const lazyUnmount = 0

// A Watch does nothing here.
type Watch struct{}

// WatchProcess returns a Watch that does not wait.
func WatchProcess(int) Watch { return Watch{} }

// Wait returns at once.
func (Watch) Wait() {}

// Close does nothing.
func (Watch) Close() {}
