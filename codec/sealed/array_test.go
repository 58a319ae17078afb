package sealed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	wantError(t, err, nil)
}

func errorOf[T any](_ T, err error) error { return err }

func create(t *testing.T, length int64, stride int) (*Array, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	array, err := Create(path, length, stride)
	must(t, err)
	t.Cleanup(func() { must(t, array.Close()) })
	return array, path
}

func wantFile(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("the file holds %q, want %q", got, want)
	}
}

func wantWritesFail(t *testing.T, array *Array, want error) {
	t.Helper()
	element := make([]byte, array.Stride())
	wantError(t, array.Set(0, element), want)
	wantError(t, array.Fill(element), want)
	wantError(t, errorOf(array.WriteAt(element, 0)), want)
}

func fileBytes(length uint64, stride uint32, sealed uint64, elements string) []byte {
	file := binary.NativeEndian.AppendUint32(nil, 0x41525241)
	file = binary.NativeEndian.AppendUint32(file, stride)
	file = binary.NativeEndian.AppendUint64(file, length)
	file = binary.NativeEndian.AppendUint64(file, sealed)
	return append(append(file, make([]byte, 40)...), elements...)
}

func TestFileFormat(t *testing.T) {
	array, path := create(t, 3, 2)
	wantFile(t, path, fileBytes(3, 2, 0, "\x00\x00\x00\x00\x00\x00"))
	must(t, array.Fill([]byte("ab")))
	must(t, array.Set(1, []byte("cd")))
	must(t, errorOf(array.WriteAt([]byte("e"), 5)))
	must(t, array.Seal())
	must(t, array.Seal())
	wantWritesFail(t, array, ErrSealed)
	wantFile(t, path, fileBytes(3, 2, 1, "abcdae"))
}

func TestReaderSeesWriter(t *testing.T) {
	writer, path := create(t, 2, 2)
	reader, err := Open(path, 2, 2)
	must(t, err)
	defer reader.Close()
	must(t, writer.Set(1, []byte("hi")))
	element, err := reader.Get(1)
	must(t, err)
	if string(element) != "hi" || string(reader.Bytes()) != "\x00\x00hi" || reader.Sealed() {
		t.Fatalf("element %q, span %q, sealed %v", element, reader.Bytes(), reader.Sealed())
	}
	wantWritesFail(t, reader, ErrReadOnly)
	wantError(t, reader.Seal(), ErrReadOnly)
	must(t, reader.Flush())
	if catchFault(func() { reader.Bytes()[0] = 1 }) == nil {
		t.Fatal("the reader's mapping is writable")
	}
}

func TestBadArguments(t *testing.T) {
	array, path := create(t, 3, 2)
	for _, i := range []int64{-1, 3, math.MaxInt64} {
		wantError(t, errorOf(array.Get(i)), ErrOutOfBounds)
		wantError(t, array.Set(i, []byte("ab")), ErrOutOfBounds)
	}
	for _, off := range []int64{-1, 5, math.MaxInt64} {
		wantError(t, errorOf(array.WriteAt([]byte("ab"), off)), ErrOutOfBounds)
	}
	wantError(t, array.Set(0, []byte("a")), ErrWrongSize)
	wantError(t, array.Fill([]byte("abc")), ErrWrongSize)
	wantError(t, errorOf(Create(path, 0, 2)), ErrEmptyShape)
	wantError(t, errorOf(Open(path, 3, 0)), ErrEmptyShape)
	wantError(t, errorOf(FileSize(math.MaxInt64, 2)), ErrOutOfBounds)
	wantError(t, errorOf(Open(path+".missing", 3, 2)), fs.ErrNotExist)
	wantFile(t, path, fileBytes(3, 2, 0, "\x00\x00\x00\x00\x00\x00"))
}

func TestOtherFilesAreRefusedUnchanged(t *testing.T) {
	for name, content := range map[string][]byte{
		"empty":       {},
		"no magic":    make([]byte, 70),
		"other shape": fileBytes(2, 3, 0, "abcdef"),
		"short":       fileBytes(3, 2, 1, "abcde"),
		"long":        fileBytes(3, 2, 1, "abcdefg"),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "table")
			must(t, os.WriteFile(path, content, 0o600))
			wantError(t, errorOf(Create(path, 3, 2)), ErrLayoutMismatch)
			wantError(t, errorOf(Open(path, 3, 2)), ErrLayoutMismatch)
			wantFile(t, path, content)
		})
	}
}

func TestUseAfterClose(t *testing.T) {
	array, _ := create(t, 1, 1)
	must(t, array.Close())
	wantWritesFail(t, array, fs.ErrClosed)
	wantError(t, errorOf(array.Get(0)), fs.ErrClosed)
	wantError(t, array.Flush(), fs.ErrClosed)
	wantError(t, array.Seal(), fs.ErrClosed)
}

// A page past the end of the file raises the same SIGBUS as one with no room on disk.
func TestFaultIsAnError(t *testing.T) {
	array, path := create(t, 1<<20, 1)
	must(t, os.Truncate(path, headerSize))
	wantError(t, array.Set(1<<19, []byte{1}), syscall.EIO)
	wantError(t, array.Fill([]byte{1}), syscall.EIO)
	wantError(t, errorOf(array.WriteAt([]byte{1}, 1<<19)), syscall.EIO)
}

func TestWriteZerosSetsTheSize(t *testing.T) {
	const size = 1<<20 + 3
	file, err := os.Create(filepath.Join(t.TempDir(), "zeros"))
	must(t, err)
	defer file.Close()
	must(t, writeZeros(file, size))
	wantFile(t, file.Name(), make([]byte, size))
}

func TestHoldsNoDescriptor(t *testing.T) {
	count := func() int {
		dir, err := os.Open("/dev/fd")
		must(t, err)
		defer dir.Close()
		names, err := dir.Readdirnames(0)
		must(t, err)
		return len(names)
	}
	before := count()
	create(t, 1, 1)
	if after := count(); after != before {
		t.Fatalf("%d descriptors before, %d after", before, after)
	}
}
