//go:build !amd64

package milc

func foldVectors(_, _ []uint32, _ []byte, _ bool) int { return 0 }
