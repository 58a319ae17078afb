package input

import (
	"bytes"
	"fmt"
	"io"

	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/codec/npy"
)

// headSize bytes are enough to tell a file that is often mistaken for bare bytes.
const headSize = 16

// explain adds to an error about the size of bare bytes what their start shows them to be.
func explain(err error, start io.ReaderAt) error {
	head := make([]byte, headSize)
	_, _ = start.ReadAt(head, 0) // what is missing stays zero
	limeMagic := lime.Format().Sealed
	switch {
	case npy.Recognise(start):
		return fmt.Errorf("%w; it is an .npy file, which must be given by its name; or send the bare bytes, as from tobytes()", err)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return fmt.Errorf("%w; it is a ZIP or .npz file: unpack it", err)
	case bytes.HasPrefix(head, limeMagic[:]):
		return fmt.Errorf("%w; it is a LIME file, whose records `qiofs convert` can join to another's", err)
	}
	return err
}

func explainFile(err error, path string) error {
	file, openErr := open(path)
	if openErr != nil {
		return err
	}
	defer file.Close()
	return explain(err, file)
}
