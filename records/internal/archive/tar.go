package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
)

const (
	blockSize = 512
	maxName   = 4096
)

var tarEnding = regexp.MustCompile(`(?i)\.(tar|tgz|tzst|tar\.gz|tar\.zstd?)$`)

var foreignEnding = regexp.MustCompile(`(?i)\.(tar\.(xz|bz2)|txz|tbz2?|zip)$`)

// CheckReadable refuses an archive of another kind, so that a walk does not take it for a log.
func CheckReadable(path string, head []byte) error {
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	if (begins("\xfd7zXZ") || begins("BZh") || begins("PK\x03\x04")) && foreignEnding.MatchString(path) {
		return errs.Unsupportedf("%s: of archives, only tar with gzip or zstd can be read: unpack it, or decompress it into a pipe", path)
	}
	return nil
}

// HasTarEnding reports whether a path is named like an archive.
func HasTarEnding(path string) bool { return tarEnding.MatchString(path) }

// isTar goes by a file's first unpacked bytes. Where those are missing or wiped, it goes by its name.
func isTar(path string, head []byte) bool {
	if len(head) < blockSize || isZero(head[:blockSize]) {
		return HasTarEnding(path)
	}
	if bytes.HasPrefix(head[257:], []byte("ustar\x00")) || bytes.HasPrefix(head[257:], []byte("ustar  \x00")) {
		return true
	}
	_, err := tar.NewReader(bytes.NewReader(head)).Next() // the oldest kind has no magic number, but a checksum
	return err == nil
}

// A tarReader gives the members of an archive in turn. As a Reader it gives the data of the latest.
type tarReader struct {
	path     string
	bytes    *position
	tar      *tar.Reader
	unpacker *unpacker // nil if the archive is read in place
	count    int       // of the headers so far
	latest   string
}

// A position counts the bytes that are read or passed over, and notes what stops them.
type position struct {
	from    io.Reader
	offset  int64
	atEnd   bool
	failure error
}

func (p *position) Read(data []byte) (int, error) {
	n, err := p.from.Read(data)
	p.offset += int64(n)
	if errors.Is(err, io.EOF) {
		p.atEnd = n < len(data)
	} else if err != nil {
		p.failure = err
	}
	return n, err
}

// Seek lets package tar pass over data that it need not read.
func (p *position) Seek(offset int64, whence int) (_ int64, err error) {
	seeker, canSeek := p.from.(io.Seeker)
	if !canSeek {
		return 0, errors.ErrUnsupported
	}
	p.offset, err = seeker.Seek(offset, whence)
	return p.offset, err
}

func newTarReader(path string, data io.Reader) *tarReader {
	r := &tarReader{path: path, bytes: &position{from: data}}
	r.tar = tar.NewReader(r.bytes)
	r.unpacker, _ = data.(*unpacker)
	return r
}

// next returns io.EOF at the end of an archive that is whole.
func (r *tarReader) next() (*member, error) {
	for {
		h, err := r.tar.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, r.ending(err)
		}
		r.count++
		if len(h.Name) > maxName {
			return nil, errs.Damagedf("%s: the name of a member has more than the limit of %d bytes", r.path, maxName)
		}
		const volumeLabel = 'V'
		if h.Typeflag != tar.TypeXGlobalHeader && h.Typeflag != volumeLabel {
			m := r.memberOf(h)
			r.latest = m.name
			return m, nil
		}
	}
}

func (r *tarReader) memberOf(h *tar.Header) *member {
	m := &member{name: localName(h.Name), number: r.count, offset: r.bytes.offset}
	m.Info = Info{Kind: Other, Size: h.Size, Modified: h.ModTime}
	const dumpedDirectory = 'D'
	switch h.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		m.Kind, m.inPlace = Regular, r.unpacker == nil && !isSparse(h)
	case tar.TypeDir, dumpedDirectory:
		m.Kind = Directory
	case tar.TypeLink:
		m.sameAs = localName(h.Linkname)
	case tar.TypeSymlink:
		m.target = h.Linkname
	}
	return m
}

func isSparse(h *tar.Header) bool {
	for key := range h.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return h.Typeflag == tar.TypeGNUSparse
}

// localName keeps a member within its archive: a leading slash goes, as in tar, and ".." becomes "__".
func localName(name string) string {
	var parts []string
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." {
			part = "__"
		}
		if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

func (r *tarReader) Read(p []byte) (int, error) {
	n, err := r.tar.Read(p)
	if err == nil || err == io.EOF { //nolint:errorlint // a Reader returns it bare
		return n, err
	}
	return n, r.ending(err)
}

// ending says why there is no more. Package tar takes any end between two members for the right one.
func (r *tarReader) ending(err error) error {
	place := "at its start"
	if r.latest != "" {
		place = fmt.Sprintf("in or after the member %.200q", r.latest)
	}
	switch {
	case r.bytes.failure != nil:
		return r.bytes.failure
	case r.bytes.atEnd:
		return errs.Damagedf("%s: the archive is cut short %s", r.path, place)
	}
	// Only the end of compressed data shows whether it is corrupt.
	zeros, failure := onlyZeros(r.bytes)
	if failure == nil && r.unpacker != nil {
		_, failure = io.Copy(io.Discard, r.bytes)
	}
	switch {
	case failure != nil:
		return failure
	case !errors.Is(err, io.EOF):
		return errs.Damagedf("%s: the archive has a broken header %s, and nothing after it can be read", r.path, place)
	case !zeros:
		return errs.Damagedf("%s: the archive has zeros %s where a header belongs, and more data after them: a part was wiped, or two archives were joined", r.path, place)
	}
	return io.EOF
}
