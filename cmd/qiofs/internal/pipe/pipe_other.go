//go:build !linux

package pipe

import (
	"io"
	"os"
)

// Writer returns the file: only Linux lets a pipe be tuned.
func Writer(file *os.File) io.Writer { return file }

// Lender is the same as Writer here.
func Lender(file *os.File) io.Writer { return file }
