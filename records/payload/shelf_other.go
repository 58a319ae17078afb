//go:build !linux

package payload

func preferHugePages([]byte) {}
