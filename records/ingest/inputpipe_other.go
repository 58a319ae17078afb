//go:build !linux

package ingest

import "os"

func widenPipe(*os.File) {}
