package input

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
)

// maxText is the limit on one text in a file.
const maxText = 64 << 20

// readFolder reads a folder like those of a mount: binx.xml and payload, and perhaps record.xml and checksum.
func (r *Resolver) readFolder(record *Record) error {
	dir := record.path
	record.path = filepath.Join(dir, "payload")
	payload, payloadErr := os.Stat(record.path)
	binx, binxErr := readText(dir, "binx.xml")
	switch {
	case binxErr != nil:
		return binxErr
	case errors.Is(payloadErr, fs.ErrNotExist):
		return errs.Invalidf("expected a record's folder, with binx.xml and payload, but there is no payload")
	case payloadErr != nil:
		return payloadErr
	case binx == nil:
		return errs.Invalidf("there is no binx.xml to describe the payload: `qiofs binx` prints one")
	}
	if err := r.parseBinX(record, binx); err != nil {
		return err
	}
	record.regular = payload.Mode().IsRegular()
	if err := record.readOptional(dir); err != nil || !record.regular {
		return err
	}
	_, err := record.isWhole(payload.Size())
	return err
}

func (r *Record) readOptional(dir string) (err error) {
	if r.XML == nil {
		r.XML, err = readText(dir, "record.xml")
	}
	if err != nil {
		return err
	}
	text, err := readText(dir, "checksum")
	if text == nil {
		return err
	}
	sum, err := scidac.ParseChecksum(text)
	if err != nil {
		return errs.Invalidf("checksum: %w", err)
	}
	r.Checksum = new(lattice.Checksum(sum))
	return nil
}

// textBuffers have grown to fit, so that a text takes one read and keeps no spare room.
var textBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readText returns nil for a file that is absent.
func readText(dir, name string) ([]byte, error) {
	file, err := open(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := textBuffers.Get().(*bytes.Buffer)
	defer textBuffers.Put(buffer)
	buffer.Reset()
	switch n, err := buffer.ReadFrom(io.LimitReader(file, maxText+1)); {
	case err != nil:
		return nil, err
	case n > maxText:
		return nil, errs.Invalidf("%s is longer than the limit of 64 MiB for metadata", name)
	}
	return append([]byte{}, buffer.Bytes()...), nil
}

// open is os.Open without the poller, which costs more than reading a small file does.
func open(path string) (*os.File, error) {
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
