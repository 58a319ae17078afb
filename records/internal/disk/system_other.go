//go:build !linux

package disk

import "os"

func startWriteback(*os.File, int64, int64) {}

func copyInKernel(_, _ *os.File, _, _, _ int64) (done int64) { return 0 }
