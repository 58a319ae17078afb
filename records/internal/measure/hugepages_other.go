//go:build !linux

package measure

func preferHugePages([]byte) {}
