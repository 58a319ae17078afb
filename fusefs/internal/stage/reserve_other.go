//go:build !linux

package stage

import "os"

func reserve(*os.File, int64, int64) {}
