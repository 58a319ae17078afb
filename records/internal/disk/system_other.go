//go:build !linux

package disk

import "os"

// StartWriteback does nothing here.
func StartWriteback(*os.File, int64, int64) {}

func streamOut(*os.File, int64, int64) {}

func copyInKernel(_, _ *os.File, _, _, _ int64) (done int64) { return 0 }

// Refresh does nothing here: only Linux can be told to ask a file server again.
func Refresh(string) {}

func refreshOpen(*os.File) {}

func copyAttributes(_, _ string) {}
