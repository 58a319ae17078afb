package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/qiofs/qiofs/codec/lime"
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/report"
	"github.com/qiofs/qiofs/records/report/advice"
)

// openPlainly is os.Open without the poller, which costs more than reading a small file does.
func openPlainly(path string) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		switch {
		case err == nil:
			return os.NewFile(uintptr(fd), path), nil
		case !errors.Is(err, syscall.EINTR):
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// withFile lends the input's regular file.
func (in *input) withFile(use func(*os.File, fs.FileInfo) error) (err error) {
	file := in.file
	if file == nil {
		if file, err = openPlainly(in.path); err != nil {
			return err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(file, info)
}

// rangeIn checks a file's size, and returns the bytes that are wanted. Where those are one node's, it may still have them all.
func (in *input) rangeIn(file *os.File, info fs.FileInfo) (inFile, error) {
	wanted := inFile{file, in.start, in.size()}
	switch found := info.Size() - in.start; {
	case found == wanted.size:
	case found == in.Size() && in.array == nil:
		wanted.start += int64(in.node) * wanted.size
	default:
		return wanted, in.named(explain(in.wrongSize(fmt.Sprint(found, in.precisionHint(found))), io.NewSectionReader(file, in.start, headSize)))
	}
	return wanted, nil
}

// checkSize finds early what lendFile would find when the input's turn comes.
func (in *input) checkSize() error {
	if in.pipe != nil {
		return nil
	}
	return in.withFile(func(file *os.File, info fs.FileInfo) error {
		_, err := in.rangeIn(file, info)
		return err
	})
}

// lendFile fails if the file was written to while it was read.
func (in *input) lendFile(ctx context.Context, use func(content) error) error {
	return in.withFile(func(file *os.File, before fs.FileInfo) error {
		wanted, err := in.rangeIn(file, before)
		if err == nil {
			err = in.checkHoles(ctx, wanted)
		}
		if err != nil {
			return err
		}
		outwait(before.ModTime())
		useErr := use(wanted)
		now, err := file.Stat()
		if err == nil && (now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return in.named(errs.ErrChanged)
		}
		return errors.Join(useErr, err)
	})
}

// outwait lets the second of a file's last change pass, if its times are whole
// seconds, as Lustre's are. A further change within that second would not show.
func outwait(changed time.Time) {
	if age := time.Since(changed); changed.Nanosecond() == 0 && age >= 0 && age < time.Second {
		time.Sleep(time.Second - age)
	}
}

// load reads a file now, so that its turn needs no system call.
func (in *input) load(ctx context.Context) error {
	data := make(inMemory, in.size())
	err := in.lendFile(ctx, func(bytes content) error {
		_, err := io.ReadFull(bytes.(sequential).inOrder(), data)
		return err
	})
	in.open = func(_ context.Context, use func(content) error) error { return use(data) }
	return err
}

// checkHoles looks for bytes that were never written, and read as zeros. A process that died before
// it wrote its part leaves them. So does a point source that is filled through a mapping, but links never do.
func (in *input) checkHoles(ctx context.Context, f inFile) error {
	end := f.start + f.size
	hole, err := f.file.Seek(f.start, unix.SEEK_HOLE)
	if err != nil || hole >= end { // some file systems cannot tell
		return nil //nolint:nilerr // then there is nothing to say
	}
	_, emptyErr := f.file.Seek(0, unix.SEEK_DATA)
	if emptyErr == nil && in.Checksum == nil && in.inspector.watches(in.Description) && in.inspector.want == nil {
		return errs.Invalidf("%s has holes, the first at byte %d, so some of its links were never written; if those are meant to be zero, %v",
			in.name, hole, advice.SkipVerification)
	}
	report.Notef(ctx, "warning: %s has holes, the first at byte %d: they read as zeros, so make sure that all of it was written", in.name, hole)
	return nil
}

// headSize bytes are enough to tell a file that is often mistaken for bare bytes.
const headSize = 16

// explain adds to an error about the size of bare bytes what their start shows them to be.
func explain(err error, start io.ReaderAt) error {
	head := make([]byte, headSize)
	_, _ = start.ReadAt(head, 0) // what is missing stays zero
	limeMagic := lime.Format().Sealed
	switch {
	case npy.Recognise(start):
		return fmt.Errorf("%w; it is an .npy file, which can come only through the first of several pipes, and not as a folder's payload", err)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return fmt.Errorf("%w; it is a ZIP or .npz file: unpack it", err)
	case bytes.HasPrefix(head, limeMagic[:]):
		return fmt.Errorf("%w; it is a LIME file: to join its records to another's, %v", err, advice.Convert)
	}
	return err
}
