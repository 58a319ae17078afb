//go:build !linux

package records

import "os"

func startWriteback(*os.File, int64, int64) {}
