package flat

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"
	"syscall"

	"github.com/qiofs/qiofs/codec/milc"
	"github.com/qiofs/qiofs/lattice"
	"github.com/qiofs/qiofs/records/errs"
	"github.com/qiofs/qiofs/records/field"
	"github.com/qiofs/qiofs/records/internal/disk"
	"github.com/qiofs/qiofs/records/internal/format"
	"github.com/qiofs/qiofs/records/internal/headerxml"
)

const (
	infoSuffix   = ".info"
	siteListType = "milc-sitelist"
)

// MILC is the MILC code's own binary format.
var MILC = format.Format{
	Name:      "milc",
	Endings:   []string{".milc"},
	Recognise: func(head []byte, _ int64) bool { return milc.Recognise(head) },
	Open:      opener("milc", parseMILC),
	Writing:   milcWriting,
}

func parseMILC(file *disk.Contents, _ format.Options) (*configuration, error) {
	h, err := milc.ReadHeader(file, file.Size())
	if err != nil {
		return nil, refusal("MILC", err, milc.ErrUnsupported)
	}
	c := &configuration{
		heading: format.Heading{Description: describe(h.Dims, 3, h.WordSize, h.TimeStamp), Checkable: true},
		raw:     partsOfMILC(file, h),
	}
	text := headerxml.New(headerxml.MILC, entriesOfMILC(h)...)
	lines, err := readInfo(file.Beside, file.Path+infoSuffix, h)
	if err != nil {
		c.notef("%s is ignored: %v", file.Path+infoSuffix, err)
	}
	if lines != nil {
		text.Info = new(headerxml.Info)
		for _, e := range lines {
			text.Info.Entries = append(text.Info.Entries, headerxml.Entry(e))
		}
	}
	c.xml, c.claims = text.Marshal(), text.Claims()
	var list siteListOnce
	c.stored = func() (format.Stored, error) {
		positions, err := list.read(file, h)
		if err != nil {
			return format.Stored{}, fmt.Errorf("%s: %w", file.Path, err)
		}
		return storedMILC(h, c.heading.Description, c.links(), positions), nil
	}
	return c, nil
}

func partsOfMILC(file *disk.Contents, h milc.Header) []disk.Span {
	links := disk.SpanOf(file, "milc-links", h.LinksOffset(), h.LinksSize())
	if !h.Listed {
		return []disk.Span{disk.SpanOf(file, "milc-header", 0, h.LinksOffset()), links}
	}
	listEnd := milc.ListOffset + h.ListSize()
	return []disk.Span{
		disk.SpanOf(file, "milc-header", 0, milc.ListOffset), disk.SpanOf(file, siteListType, milc.ListOffset, h.ListSize()),
		disk.SpanOf(file, "milc-checksums", listEnd, h.LinksOffset()-listEnd), links,
	}
}

func entriesOfMILC(h milc.Header) []headerxml.Entry {
	entries := []headerxml.Entry{{Key: "time_stamp", Value: h.TimeStamp}, {Key: "checksums", Value: h.Checksum.String()}}
	for d, n := range h.Dims {
		entries = append(entries, headerxml.Entry{Key: "n" + "xyzt"[d:d+1], Value: strconv.Itoa(n)})
	}
	return append(entries,
		headerxml.Entry{Key: "byte_order", Value: map[bool]string{false: "little-endian", true: "big-endian"}[h.BigEndian]},
		headerxml.Entry{Key: "order", Value: map[bool]string{false: "natural", true: "site list"}[h.Listed]})
}

// readInfo returns the lines of a file's .info, or nil if it has none.
func readInfo(names disk.Namespace, path string, h milc.Header) (milc.Info, error) {
	file, err := names.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Size() > milc.MaxInfo {
		return nil, fmt.Errorf("it has %d bytes, but the limit is %d", file.Size(), milc.MaxInfo)
	}
	text, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, err
	}
	lines := milc.ParseInfo(text)
	if !lines.Describes(h) {
		return nil, fmt.Errorf("it belongs to another file, since it does not repeat the checksums %s", h.Checksum)
	}
	return lines, nil
}

// A siteListOnce reads a site list when the links are first wanted, so that listing a file stays cheap.
type siteListOnce struct {
	mu        sync.Mutex
	positions []uint32
}

// read returns the position of each rank, or nil for a file in rank order.
func (l *siteListOnce) read(file *disk.Contents, h milc.Header) ([]uint32, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.positions != nil || !h.Listed {
		return l.positions, nil
	}
	positions, err := h.ReadPositions(file)
	if err != nil {
		return nil, errs.Damagedf("%w", err)
	}
	l.positions = positions
	return positions, nil
}

func storedMILC(h milc.Header, d field.Description, links disk.Span, positions []uint32) format.Stored {
	return format.Stored{
		Parts: []disk.Span{links}, SiteSize: d.SiteSize(), Digest: milcDigest{h},
		Source: func(parts []lattice.Storage) field.Source {
			source := field.Source{Description: d, Storage: parts[0], BigEndian: h.BigEndian}
			if positions != nil {
				source.Storage = listedSites{parts[0], positions}
			}
			return source
		},
	}
}

// listedSites is Storage in rank order over sites that lie in the order of a list.
type listedSites struct {
	stored    lattice.Storage
	positions []uint32
}

func (s listedSites) Fetch(dst []byte, m lattice.Move) {
	var places [batchSize]int64
	for done := int64(0); done < m.Count; done += batchSize {
		batch := places[:min(batchSize, m.Count-done)]
		for i := range batch {
			batch[i] = int64(s.positions[m.Position+(done+int64(i))*m.Step])
		}
		fetchScattered(dst[int(done)*m.Pitch:], s.stored, batch, m)
	}
}

// A milcDigest's shares hold the plain sums and then the signed ones.
type milcDigest struct{ header milc.Header }

func (d milcDigest) Sum(_ int, offset int64, data []byte) format.Share {
	s := milc.Sum(data, offset, d.header.BigEndian)
	return format.Share{s.Plain.Sum29, s.Plain.Sum31, s.Signed.Sum29, s.Signed.Sum31}
}

func (milcDigest) Add(a, b format.Share) format.Share { return a.Xor(b) }

func (d milcDigest) Check(total format.Share) error {
	plain, signed := milc.Checksum{Sum29: total[0], Sum31: total[1]}, milc.Checksum{Sum29: total[2], Sum31: total[3]}
	if stored := d.header.Checksum; stored != plain && stored != signed {
		return errs.Damagedf("%w: the MILC header says %s, but the links give %s", errs.ErrChecksum, stored, plain)
	}
	return nil
}
