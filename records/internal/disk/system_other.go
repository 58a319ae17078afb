//go:build !linux

package disk

import "os"

func startWriteback(*os.File, int64, int64) {}

func copyInKernel(_, _ *os.File, _, _, _ int64) (done int64) { return 0 }

// Refresh does nothing here: only Linux can be told to ask a file server again.
func Refresh(string) {}

func refreshOpen(*os.File) {}

func forget(string, int64) {}

func copyAttributes(_, _ string) {}
