package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/qiofs/qiofs/records/report"
)

// HeadSize is how much of a file's start a Peek has.
const HeadSize = 4096

// A Peek is what the start of a file shows.
type Peek struct {
	IsArchive, IsCompressed bool
	// Head is the first bytes, unpacked.
	Head []byte
	// Size is the unpacked size. For a compressed file it is only a hint: see [Names.UnpackedSize].
	Size int64
	// Err says why the file gave less than HeadSize, if it is not just short.
	Err error
}

// Peek reads the start of a regular file.
func (n Names) Peek(path string) (Peek, error) {
	if err := context.Cause(n.ctx); err != nil { // a walk peeks at every file before it starts
		return Peek{}, err
	}
	if IsStandardInput(path) {
		return stdin.peek(n.ctx)
	}
	p, err := n.find(path)
	if err != nil {
		return Peek{}, err
	}
	return n.peek(p)
}

func (n Names) peek(p *place) (Peek, error) {
	if m := p.member; m != nil && m.head != nil && m.number != p.index.unread && !isCompressed(m.head) {
		return n.peekAt(p, bytes.NewReader(m.head)), nil
	}
	source, err := n.source(p)
	if err != nil {
		return Peek{}, err
	}
	defer source.Close()
	return n.peekAt(p, source), nil
}

func (n Names) peekAt(p *place, stored io.ReaderAt) Peek {
	peek := Peek{Size: p.Size, Head: make([]byte, min(p.Size, HeadSize))}
	length, err := stored.ReadAt(peek.Head, 0)
	if peek.Head = peek.Head[:length]; !errors.Is(err, io.EOF) {
		peek.Err = err
	}
	if peek.IsCompressed = isCompressed(peek.Head); peek.IsCompressed {
		peek.Size = statedSize(stored, peek.Head, p.Size)
		peek.Head, peek.Err = n.unpackHead(p.path, io.NewSectionReader(stored, 0, p.Size))
	}
	peek.IsArchive = isTar(p.path, peek.Head)
	return peek
}

func (n Names) unpackHead(path string, stored io.Reader) ([]byte, error) {
	data, err := newUnpacker(report.Counting(n.ctx, nil), path, stored)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(data, HeadSize))
}

// readHead returns enough of a file's start to tell its compression.
func readHead(file io.ReaderAt) []byte {
	head := make([]byte, 4)
	n, _ := file.ReadAt(head, 0) // the next read meets an error again
	return head[:n]
}

// unpackedSizes has each disk.Version that was counted, since a mount asks at every listing.
var unpackedSizes sync.Map

// UnpackedSize counts the bytes of a compressed file, which means reading all of it.
func (n Names) UnpackedSize(path string) (int64, error) {
	source, err := n.Stored(path)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	version, versionErr := source.Version()
	if size, known := unpackedSizes.Load(version); known && versionErr == nil {
		return size.(int64), nil
	}
	data, err := newUnpacker(report.Counting(n.ctx, nil), path, io.NewSectionReader(source, 0, version.Size))
	if err = errors.Join(err, versionErr); err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, data)
	if err == nil {
		unpackedSizes.Store(version, size)
	}
	return size, err
}
