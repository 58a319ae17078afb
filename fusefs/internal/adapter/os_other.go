//go:build !linux

package adapter

// Mounting is for Linux. These let the commands that need no mount build elsewhere.
const openDirect = 0

func capabilities(bool) uint64 { return 0 }
