//go:build !amd64

package nersc

func sumVectors([]byte, bool) (sum uint32, done int) { return 0, 0 }
