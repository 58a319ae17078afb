//go:build !linux

package sealed

import "os"

// reserve gives an empty file size bytes of real blocks, so that a full disk
// shows now and not in a write to the mapping.
func reserve(file *os.File, size int64) error { return writeZeros(file, size) }
