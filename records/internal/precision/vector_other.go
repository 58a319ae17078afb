//go:build !amd64 && !arm64

package precision

func narrowVectors(_, _ []byte, _ bool) (words int, finite bool) { return 0, true }

func widenVectors(_, _ []byte, _ bool) (words int) { return 0 }
