package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/qiofs/qiofs/codec/scidac"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/internal/qio"
	"github.com/qiofs/qiofs/records/report/advice"
)

// findPayload turns from a folder to the file in it that has the bytes.
func (in *input) findPayload() (fs.FileInfo, error) {
	in.path = filepath.Join(in.path, "payload")
	info, err := os.Stat(in.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errs.Invalidf("expected a record's folder, with binx.xml and payload, but there is no payload")
	}
	return info, err
}

// readFolder reads a folder like those of a mount: binx.xml, and perhaps record.xml and checksum.
func (d *describer) readFolder(in *input) error {
	dir := in.given.Path
	binx, err := readText(dir, "binx.xml")
	if binx == nil {
		return cmp.Or(err, errs.Invalidf("there is no binx.xml to describe the payload: %v", advice.PrintBinX))
	}
	if in.Group, err = d.parseBinX(binx); err != nil {
		return err
	}
	if in.given.XML == nil {
		if in.XML, err = readText(dir, "record.xml"); err != nil {
			return err
		}
	}
	text, err := readText(dir, "checksum")
	if text == nil {
		return err
	}
	sum, err := scidac.ParseChecksum(text)
	if err != nil {
		return errs.Invalidf("checksum: %w", err)
	}
	in.Checksum = new(lattice.Checksum(sum))
	return nil
}

// textBuffers have grown to fit, so that a text takes one read and keeps no spare room.
var textBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readText returns nil for a file that is absent.
func readText(dir, name string) ([]byte, error) {
	file, err := openPlainly(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := textBuffers.Get().(*bytes.Buffer)
	defer textBuffers.Put(buffer)
	buffer.Reset()
	switch n, err := buffer.ReadFrom(io.LimitReader(file, qio.MaxText+1)); {
	case err != nil:
		return nil, err
	case n > qio.MaxText:
		return nil, errs.Invalidf("%s is longer than the limit of 64 MiB for metadata", name)
	}
	return append([]byte{}, buffer.Bytes()...), nil
}
